"""Find Moodle's columns in a grading worksheet. Its headers are in the downloader's language."""

import re
from dataclasses import dataclass

from grader.errors import FairmarkError, suggest
from grader.intake.people import id_key
from grader.reports.exports.marks import LmsRow, amount
from grader.text import words

_IDENTIFIER = re.compile(r"[^\d,;]+?(\d+)")
# In another language, teams are known by their work being filed under a name in that column.
_GROUP_TITLES = {"gruppe", "groupe", "grupo", "gruppo", "groep", "grupp", "grupa", "grup", "skupina", "ryhma"}
DOWNLOAD = "In Moodle's table of submissions, choose 'Download grading worksheet'."


@dataclass(frozen=True)
class Worksheet:
    header: list[str]
    rows: list[list[str]]
    people: list[LmsRow]
    grade: int
    maximum: int
    comments: int | None
    changeable: int | None
    has_teams: bool  # Moodle adds its Group column only where students submit in teams


def _number(cell: str) -> str:
    """The 417 of `Participant 417`."""
    found = _IDENTIFIER.fullmatch(cell.strip())
    return id_key(found[1]) if found else ""


def table(name: str, rows: list[list[str]]) -> tuple[list[str], list[list[str]]]:
    """The header and the rows below it, all of one width, as an LMS fails a file with a row of another."""
    filled = [(line, row) for line, row in enumerate(rows, 1) if any(cell.strip() for cell in row)]
    starts = (n for n, (_, row) in enumerate(filled) if sum(bool(cell.strip()) for cell in row) >= 3)
    if (start := next(starts, None)) is None or start + 1 == len(filled):
        raise FairmarkError(f"{name} has no header with students below it. Download it again.")
    header = filled[start][1]
    kept = [column for column, title in enumerate(header) if title.strip()]
    body = []
    for line, row in filled[start + 1 :]:
        if any(cell.strip() for cell in row[kept[-1] + 1 :]):
            raise FairmarkError(f"{name}, row {line}: it has more cells than the header. Download it again.")
        if row != header:
            body.append([row[column] if column < len(row) else "" for column in kept])
    return [header[column].strip() for column in kept], body


def _translated_maximum(name: str, header: list[str], rows: list[list[str]]) -> int:
    """In any language, the maximum is the same number in every row, and stands just after the grade."""
    found = [
        column
        for column in range(2, len(header))
        if len(values := {amount(row[column]) for row in rows}) == 1
        and None not in values
        and all(not row[column - 1].strip() or amount(row[column - 1]) is not None for row in rows)
    ]
    if not found or found != list(range(found[0], found[-1] + 1)) or len(found) > 2:
        raise FairmarkError(f"{name} has no 'Grade' column that can be recognised. Name it with --column.")
    return found[-1]  # if everyone has the same grade, that column is found too


def read_worksheet(name: str, cells: list[list[str]], column: str | None = None) -> Worksheet:
    header, rows = table(name, cells)
    titles = [" ".join(words(title)) for title in header]

    def find(title: str) -> int | None:
        if titles.count(title) > 1:
            raise FairmarkError(f"{name} has two columns called {header[titles.index(title)]!r}. Keep one.")
        return titles.index(title) if title in titles else None

    identifier = find("identifier") or 0
    if not any(_number(row[identifier]) for row in rows):
        raise FairmarkError(
            f"{name} has no 'Identifier' column, with cells like 'Participant 417'. {DOWNLOAD}"
        )
    seen = set()
    for row in rows:
        number = _number(row[identifier])
        if not number or number in seen:
            problem = "is in two rows" if number else "is not an identifier like 'Participant 417'"
            raise FairmarkError(
                f"{name}: {row[identifier]!r} {problem}. Remove that row, or download it again."
            )
        seen.add(number)
    if find("scale") is not None:
        raise FairmarkError(
            f"{name} is graded on a scale of labels. In Moodle, set the grade's type to Point."
        )
    english = "identifier" in titles or "maximum grade" in titles
    lacking = [title for title in ("grade", "maximum grade", "last modified grade") if title not in titles]
    if english and lacking:
        raise FairmarkError(f"{name} has no column {lacking[0].capitalize()!r}. {DOWNLOAD}")
    grade = find(" ".join(words(column or "grade")))
    if column and grade is None:
        raise FairmarkError(f"{name} has no column {column!r}. {suggest(column, header)}")
    if grade is None:
        grade = _translated_maximum(name, header, rows) - 1
    maximum = find("maximum grade") or grade + 1
    for row in rows:
        if not amount(cell := "".join(row[maximum : maximum + 1])):
            raise FairmarkError(
                f"{name}: the maximum grade of {row[identifier]!r} is {cell!r}, not a number."
            )

    comments, full_name, group = find("feedback comments"), find("full name"), find("group")
    has_teams = group is not None
    if not english:
        has_teams = not _GROUP_TITLES.isdisjoint(titles)
        # The two "Last modified (...)" columns keep their brackets, and the comments follow the second.
        dated = [n for n in range(maximum + 1, len(header)) if re.search("[(\uff08]", header[n])]
        comments = dated[1] + 1 if len(dated) == 2 and dated[1] + 2 == len(header) else None
        # Under blind marking the second column is the status, which many rows share.
        full_name = 1 if grade > 2 and len({row[1] for row in rows}) > len(rows) / 2 else None
        group = grade - 1
    others = [n for n in range(len(header)) if n not in (grade, maximum, comments) and (english or n < grade)]
    logins = [n for n in others if not titles[n].startswith("marker")]
    people = [
        LmsRow(
            _number(row[identifier]),
            "" if full_name is None else row[full_name].strip(),
            [row[n] for n in logins if n not in (full_name, identifier) and " " not in row[n].strip()],
            "" if group is None else row[group],
            row[identifier],
        )
        for row in rows
    ]
    return Worksheet(header, rows, people, grade, maximum, comments, find("grade can be changed"), has_teams)
