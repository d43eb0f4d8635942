"""Handing an assignment out, and what students run in the handout."""
