"""A CSV for Canvas's gradebook to import. It has no byte-order mark, which can spoil Canvas's header."""

import re
from collections.abc import Iterable

from grader.course.assignment import Assignment
from grader.errors import FairmarkError, suggest
from grader.gradebook.grades import Grade
from grader.intake.people import id_key
from grader.reports.exports.marks import Export, FinalMark, LmsRow, amount, match, on_scale
from grader.reports.exports.worksheet import table
from grader.reports.wording import shown
from grader.tables import csv_bytes
from grader.text import words

POINTS = "    Points Possible"
_NUMBERED = re.compile(r"(.*)[(\uff08]\d+[)\uff09]")
# Canvas reads these by position, so they go back in its order and spelling.
_NAMES = ("Student", "LastName", "FirstName")
_LOGINS = ("SIS User ID", "SIS Login ID", "Integration ID")
_IDENTITY = (*_NAMES, "ID", *_LOGINS, "Root Account", "Section")


def new_header(titles: list[str], points: list[str], fix: str) -> list[list[str]]:
    """The top of a table made afresh. Canvas matches each column by its title, or offers to add it."""
    for title in titles:
        if re.search("(Current|Final) (Score|Points|Grade)", title):
            raise FairmarkError(f"Canvas would ignore a column called {title!r}. {fix}")
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *titles]
    return [header, [POINTS, "", "", "", "", *points]]


def id_cells(student: str, email: str, number: str, export: Export) -> list[str]:
    """Someone's ID, SIS User ID and SIS Login ID, below a new header."""
    if number:
        return [number, "", ""]
    export.routine["No Canvas id, so Canvas will match by login or name"].append(student)
    return ["", "", email or student]


def new_column(assignment: Assignment, grades: Iterable[Grade], column: str | None = None) -> Export:
    """Without a downloaded gradebook."""
    export, out_of = Export(), shown(assignment.spec.out_of)
    rows = new_header([column or assignment.spec.title], [out_of], "Choose a title with --column.")
    for grade in grades:
        result = FinalMark.of(grade, "canvas")
        export.count(result)
        if result.is_wanted:
            ids = id_cells(grade.student, grade.email, result.number, export)
            rows.append([grade.name, *ids, "", shown(result.total, result.out_of)])
    export.to_check["Importing this sets the assignment's points in Canvas to"].append(out_of)
    export.table = csv_bytes(rows, bom=False)
    return export


def _column(name: str, header: list[str], wanted: list[str]) -> int:
    titles = {n: found[1] for n, title in enumerate(header) if (found := _NUMBERED.fullmatch(title))}
    keys = set(map(words, wanted))
    found_in = [n for n, title in titles.items() if {words(title), words(header[n])} & keys]
    if len(found_in) != 1:
        choices = [header[n] for n in found_in or titles]
        problem = "several columns" if found_in else "no column"
        fix = f"Choose from: {', '.join(choices)}." if found_in else suggest(wanted[0], choices)
        raise FairmarkError(f"{name} has {problem} for {wanted[0]!r}. Name one with --column. {fix}")
    return found_in[0]


def fill_gradebook(
    assignment: Assignment,
    grades: Iterable[Grade],
    name: str,
    cells: list[list[str]],
    column: str | None = None,
    scale: bool = False,
) -> Export:
    """Only this assignment's column goes back, so that the import cannot undo a newer grade in another."""
    header, body = table(name, cells)
    places = {words(title): n for n, title in reversed(list(enumerate(header)))}
    identity = {title: places[words(title)] for title in _IDENTITY if words(title) in places}
    if not {"ID", "Section"} <= identity.keys() or not identity.keys() & _NAMES:
        raise FairmarkError(
            f"{name} lacks a Student, ID or Section column. In Canvas's Grades, choose Export."
        )
    grade_column = _column(name, header, [column] if column else [assignment.spec.title, assignment.name])

    def texts(row: list[str], titles: Iterable[str]) -> list[str]:
        return [row[identity[title]].strip() for title in titles if title in identity]

    # The label Points Possible may be translated, so look for a row that has a number but no student.
    amounts = [amount(row[grade_column]) for row in body if not any(texts(row, ("ID", "Section")))]
    if not (points_possible := next(filter(None, amounts), None)):
        raise FairmarkError(
            f"{name} gives no Points Possible for {header[grade_column]!r}. Export it from Canvas again."
        )
    rows = [row for row in body if row[identity["ID"]].strip()]
    people = [
        LmsRow(id_key(row[identity["ID"]]), " ".join(texts(row, _NAMES)), texts(row, _LOGINS)) for row in rows
    ]
    seen = set()
    for row, person in zip(rows, people, strict=True):
        if not person.number.isdigit() or person.number in seen:
            problem = "is in two rows" if person.number in seen else "is not a whole number"
            raise FairmarkError(
                f"{name}: the ID {row[identity['ID']]!r} {problem}. Export it from Canvas again."
            )
        seen.add(person.number)

    export = Export()
    owners = match([FinalMark.of(grade, "canvas") for grade in grades], people, export)
    filled = [
        [*identity, header[grade_column]],
        [POINTS, *[""] * (len(identity) - 1), shown(points_possible)],
    ]
    for place, (row, person) in enumerate(zip(rows, people, strict=True)):
        result, cell = owners.get(place), row[grade_column].strip()
        if result and cell.upper() == "EX":
            export.to_check["Excused in Canvas, and left so"].append(result.student)
        elif result:
            export.count(result)
            if result.total is not None:
                cell = str(on_scale(result.total, result.out_of, points_possible, scale))
            elif cell:
                export.to_check["Canvas holds an earlier grade, which stays"].append(result.student)
        row[identity["ID"]] = person.number
        filled.append([*texts(row, identity), cell if amount(cell) is None else shown(amount(cell))])
    export.table = csv_bytes(filled, bom=False)
    return export
