"""Bring in an assignment that was written for another tool. `adding.py` has the steps, in order."""
