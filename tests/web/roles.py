"""Who tries each route in the test of who may see what."""

from tests.support import WRONG

# The URLs are filled in with what is Ada's. Ben is another student, and each has a token.
ROLES = {"stranger", "ada", "ben", "mara", "ines", "ada's token", "ben's token", "revoked token", "disabled"}
STUDENTS, STAFF, INSTRUCTOR = {"ada", "ben"}, {"mara", "ines"}, {"ines"}
MEMBERS = STUDENTS | STAFF
WORK = {"toy.py": WRONG, "why.txt": "Written by Ada alone."}
