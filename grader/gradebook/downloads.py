"""Take a download into the gradebook."""

from pathlib import Path
from typing import NamedTuple

from grader.gradebook import models
from grader.gradebook.attempts import record
from grader.gradebook.book import Book
from grader.gradebook.database import writing
from grader.gradebook.log import Author
from grader.gradebook.students import roster
from grader.intake.downloads import read_download
from grader.text import clip, printable


class Taken(NamedTuple):
    format: str
    students: set[str]
    attempts: list[int]
    unassigned: list[str]  # a sentence for each entry that went to nobody
    notes: list[str]
    others: list[str]  # students whose work came some other time
    untimed: int  # attempts with no time of hand-in


def take_download(
    book: Book, path: Path, author: Author, *, student: str | None = None, uploaded: bool = False
) -> Taken:
    """Record every attempt in it. With `student`, all of it is that student's."""
    seen = dict(models.Entry.objects.filter(assignment=book.name).values_list("student", "lms_ids"))
    download = read_download(path, book.spec.files, roster(), seen, student)
    attempts = record(book, download.submissions, author, uploaded)
    students = {submission.student for submission in download.submissions}
    unclaimed = [printable(sentence) for sentence in download.unclaimed]
    # One student's late file says nothing of what the class's download left unassigned.
    kept = [] if len(students) > 1 or students >= seen.keys() else unassigned(book)
    with writing():
        models.Assignment.objects.filter(name=book.name).update(
            unassigned=list(dict.fromkeys(kept + unclaimed))
        )
    stored = models.Attempt.objects.filter(assignment=book.name)
    others = sorted(set(stored.values_list("student", flat=True)) - students)
    untimed = set(stored.filter(submitted="").values_list("id", flat=True)).intersection(attempts)
    notes = list(download.notes)
    if absent := sorted({member.student for member in download.absent}.difference(others)):
        notes.append(f"On the roster, with nothing handed in: {clip(', '.join(absent), 1000)}.")
    return Taken(download.format, students, attempts, unclaimed, notes, others, len(untimed))


def unassigned(book: Book) -> list[str]:
    """A sentence for each entry of the last download that went to nobody."""
    return list(models.Assignment.objects.values_list("unassigned", flat=True).get(name=book.name))
