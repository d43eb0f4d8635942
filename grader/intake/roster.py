"""Reading the class list."""

import re

from grader.errors import FairmarkError
from grader.intake.names import safe_id, slug
from grader.intake.people import LOGINS, Member, as_typed, id_key
from grader.tables import Table, TableRow, read_table
from grader.text import clip, printable, words

_COLUMNS = {
    "student": (),
    "id": ("student id",),
    "name": ("full name", "student name", "display name"),
    "first": ("first name", "given name", "given names", "forename", "forenames"),
    "last": ("last name", "surname", "family name"),
    "email": ("email address", "mail", "student email"),
    "username": ("user", "login", "login id", "sis login id", "netid", "user id"),
    "number": ("id number", "student number", "student no", "sid", "sis user id", "org defined id"),
    "github": ("github username",),
    "canvas": ("canvas id",),
    "identifier": (),
    "group": ("groups", "group name", "team"),
    "section": ("sections", "lab section", "class section", "section name", "tutorial"),
    "sis login id": (),  # the sign of Canvas's gradebook, whose ID is Canvas's own
}
_NOT_STUDENTS = {("points", "possible"), ("test", "student")}  # in Canvas's gradebook


def read_roster(name: str, data: bytes) -> list[Member]:
    table = read_table(name, data, _COLUMNS)
    identifying = table.columns.keys() - {"first", "last", "group", "section", "identifier"}
    if not (identifying or _has_names(table)):
        raise FairmarkError(
            f"{name} needs a header with a column such as 'Student ID', 'Username', 'Name' or 'Email'."
            f" It begins: {clip(', '.join(table.header), 200)}"
        )
    # A column called Student holds names, unless another does or its cells are single words.
    named = not _has_names(table) and any(" " in row["student"] for row in table.rows)
    members: dict[str, tuple[int, Member]] = {}
    for row in table.rows:
        if words("".join(row.cells)) and (member := _member(f"{name}, row {row.number}", row, named)):
            number, first = members.setdefault(id_key(member.student), (row.number, member))
            has_only_a_name = not (member.ids.keys() - {"group", "section"} or member.email)
            if first != member or (number != row.number and has_only_a_name):
                raise FairmarkError(
                    f"{name}: rows {number} and {row.number} are both {member.student!r}."
                    " Remove one, or give each student an id of their own."
                )
    if not members:
        raise FairmarkError(f"{name} has no students below its header.")
    return [member for _, member in members.values()]


def _has_names(table: Table) -> bool:
    return "name" in table.columns or {"first", "last"} <= table.columns.keys()


def _member(where: str, row: TableRow, named: bool) -> Member | None:
    def cell(key: str) -> str:
        return " ".join(printable(row[key]).split())

    def code(key: str) -> str:
        if re.fullmatch(r"\d([.,]\d+)?E\+\d+", row[key], re.IGNORECASE):
            raise FairmarkError(
                f"{where}: a spreadsheet has rounded the id {row[key]!r}. Format the column as text, and"
                " enter the ids again."
            )
        return as_typed(cell(key))

    name = cell("student" if named else "name")
    if "first" in row.columns:  # beside it, Name may be the surname
        if cell("last"):
            name = f"{cell('first')} {cell('last')}".strip()
        elif cell("first") not in name:
            name = f"{cell('first')} {name}".strip()
    name = re.sub(r"^([^,]+), ?(?!(?:Jr|Sr|II|III)\b)([^,]+)$", r"\2 \1", name)
    ids = {key: code(key) for key in (*LOGINS, "canvas")}
    ids["group"], ids["section"] = cell("group"), cell("section")
    ids["participant"] = re.sub(r"\D", "", row["identifier"])
    own = "" if named else code("student")
    if "sis login id" in row.columns:
        if words(name) in _NOT_STUDENTS:
            return None
        ids["canvas"], ids["id"], own = ids["canvas"] or ids["id"], "", ""
    email = cell("email")
    if email and "@" not in email:
        raise FairmarkError(
            f"{where}: {email!r} is not an email address. Are its cells in the right columns?"
        )
    ids["id"] = ids["id"] or own
    if " " in ids["id"] and not (name or email):
        raise FairmarkError(f"{where}: {ids['id']!r} does not look like a student. Remove the row.")
    filled = {key: text for key, text in ids.items() if text}
    for student in (own, *(ids[key] for key in LOGINS), email.lower(), name and slug(name)):
        if student:
            return Member(safe_id(student), name or student, email, filled)
    if ids["canvas"] or ids["participant"] or ids["group"]:
        raise FairmarkError(f"{where} has no id, name or email address. Add one, or remove the row.")
    return None
