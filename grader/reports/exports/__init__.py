"""Marks and feedback in the forms that an LMS takes."""
