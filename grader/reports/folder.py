"""The folder of reports that `grade` leaves.

Each file appears whole or not at all, and only its owner can read it. marks.csv and index.html go first and
come back last, so a folder that has them is complete. We replace or remove no files but our own.
Nor do we touch reports that this run could not make again: another assignment's, or another gradebook's.
"""

import json
import os
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path

from django.db import DatabaseError

from grader import __version__
from grader.course.assignment import Assignment
from grader.documents.converter import Converter
from grader.errors import FairmarkError
from grader.files import digest, digest_files, read_folder
from grader.gradebook.grades import Grade
from grader.gradebook.models import Attempt
from grader.judge.scoring import Status
from grader.marking.line_comments import comment_stamps, comments_on
from grader.marking.models import LineComment
from grader.own_files import in_the_way, is_report
from grader.reports.saving import save
from grader.reports.summary import Summary
from grader.reports.wording import plural, shown
from grader.tables import csv_bytes

CLASS_FILES = ("marks.csv", "index.html")
STUDENT_FILES = {"staff": ("result.json", "junit.xml", "report.html"), "feedback": ("report.html",)}
_ASSIGNMENT, _WORK = re.compile(rb'\n  "assignment": (".*"),'), re.compile(rb'\n  "work": "(\w+)"')


def _head(path: str | Path) -> bytes | None:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read(4096)
    except (FileNotFoundError, NotADirectoryError):
        return None


def _check_free(path: str | Path, head: bytes | None) -> None:
    if head and not is_report(head):
        raise in_the_way(path, "report")


def _unwritable(out: Path, error: OSError) -> FairmarkError:
    return FairmarkError(f"Cannot write reports to {error.filename or out}: {error.strerror}.")


def check_folder(out: Path) -> None:
    """Refuse, before any grading, a folder that we cannot write to or whose files we would overwrite."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        for name in CLASS_FILES:
            _check_free(out / name, _head(out / name))
        if not os.access(out, os.W_OK):
            raise PermissionError(0, "Permission denied")
    except OSError as error:
        raise _unwritable(out, error) from None


def _check_origin(out: Path, name: str) -> None:
    """A gradebook never forgets work, even a dropped or renamed student's, so the right one has it all."""
    staff, names, works = out / "staff", set(), []
    for student in os.listdir(staff) if staff.is_dir() else ():
        if (head := _head(f"{staff}/{student}/result.json")) and is_report(head):
            names.update(_ASSIGNMENT.findall(head))
            works += _WORK.findall(head)
    if others := set(map(json.loads, names)) - {name}:
        raise FairmarkError(
            f"{out} holds the reports of {min(others)}, and is left as it was. "
            f"Give {name} a folder of its own: `fairmark reports {name} --out DIR`."
        )
    if works:
        held = set(Attempt.objects.filter(assignment=name).values_list("work", flat=True))
        if lacking := sum(work.decode() not in held for work in works):
            raise FairmarkError(
                f"This gradebook lacks the work of {plural(lacking, 'student')} with reports in {out}, "
                "which is left as it was. Check --course, FAIRMARK_HOME and FAIRMARK_DATABASE_URL, "
                "or restore a backup. If this is the right gradebook, choose another --out folder."
            )


def _paths(out: Path, student: str) -> list[str]:
    """Strings, since making Paths would be a third of the time that an unchanged student takes."""
    return [f"{out}/{kind}/{student}/{name}" for kind, names in STUDENT_FILES.items() for name in names]


def _up_to_date(paths: list[str], stamp: str) -> bool:
    if not stamp or stamp.encode() not in (_head(paths[0]) or b""):
        return False
    return all(is_report(_head(path)) for path in paths[1:])


def _write_student(
    paths: list[str],
    assignment: Assignment,
    grade: Grade,
    stamp: str,
    comments: Sequence[LineComment],
    converter: Converter,
) -> None:
    from grader.reports.pages import staff_page, student_page  # a run that changes nothing needs neither
    from grader.reports.records import junit_xml, result_json
    from grader.reports.shown_files import answers_for_report

    heads = {path: head for path in paths if (head := _head(path)) is not None}
    for path, head in heads.items():
        _check_free(path, head)
    for path in heads:  # so that old and new never stand side by side
        os.unlink(path)
    contents = (
        result_json(assignment, grade, stamp),
        junit_xml(assignment, grade),
        staff_page(assignment, grade, answers_for_report(assignment, grade, comments, converter), comments),
        student_page(assignment, grade, comments),
    )
    for path, data in zip(paths, contents, strict=True):
        save(path, data, private=True)


def _sweep(out: Path, current: set[str]) -> None:
    """Remove our reports on everyone else."""
    folded = {student.casefold(): student for student in current}
    for kind, names in STUDENT_FILES.items():
        for folder in (out / kind).glob("*/"):
            twin = folded.get(folder.name.casefold())  # some disks ignore case
            if folder.name in current or folder.is_symlink() or (twin and folder.samefile(out / kind / twin)):
                continue
            if ours := [folder / name for name in names if is_report(_head(folder / name))]:
                for path in ours:
                    path.unlink()
                with suppress(OSError):  # it holds something of someone else's
                    folder.rmdir()


def _index(summary: Summary, stamp: str, old: bytes) -> bytes:
    if stamp and stamp.encode() in old:
        return old
    from grader.reports.pages import class_page

    return class_page(summary, stamp)


def marks_csv(summary: Summary) -> bytes:
    header = ["student", "status", *(question.id for question in summary.spec.questions), "total"]
    rows = []
    for row in summary.rows:
        status = row.status.value if row.handed_in else "not_handed_in"
        rows.append([row.student, status, *row.marks, shown(row.total, summary.out_of)])
    return csv_bytes([header, *rows], bom=False)


def write_reports(
    out: Path,
    assignment: Assignment,
    grades: Iterable[Grade],
    *,
    unassigned: Sequence[str] = (),
    detail: Callable[[Grade], Grade] = lambda grade: grade,
) -> Summary:
    """Bring the folder up to date with the whole class, in one pass.

    A student's files are kept while their fingerprint is the same. The grades may be brief ones,
    if `detail` fills one in: it is called only where that is needed.
    """
    check_folder(out)
    own_source = digest_files(read_folder(Path(__file__).parent))
    layout = digest(__version__, assignment.name, assignment.spec, own_source)
    summary = Summary(assignment, unassigned)
    current: set[str] = set()
    fingerprints, index = [], out / "index.html"
    try:
        _check_origin(out, assignment.name)
        (out / "staff").mkdir(mode=0o700, exist_ok=True)
        rest = iter(grades)
        first = list(islice(rest, 1))  # most damage to a gradebook shows here, before anything is removed
        old = index.read_bytes() if index.exists() else b""
        for name in CLASS_FILES:
            (out / name).unlink(missing_ok=True)
        stamps = cache(partial(comment_stamps, assignment.name))
        is_damaged, converter = False, Converter()
        try:
            for grade in chain(first, rest):
                if grade.handed_in or grade.override:
                    paths = _paths(out, grade.student)
                    commented = stamps().get(grade.work) if grade.work else None
                    stamp = grade.fingerprint and digest(layout, grade.fingerprint, commented)
                    if not _up_to_date(paths, stamp):
                        grade = detail(grade)
                        comments = comments_on(grade.attempt) if commented else []
                        _write_student(paths, assignment, grade, stamp, comments, converter)
                    elif grade.status is not Status.GRADED:  # the class page says why
                        grade = detail(grade)
                    current.add(grade.student)
                summary.add(grade)
                fingerprints.append((grade.student, grade.fingerprint))
        except DatabaseError:  # the reports may now be the only record
            is_damaged = True
            raise
        finally:  # after an interruption too: a report that was not checked may be out of date
            converter.close()
            if not is_damaged:
                _sweep(out, current)
        known = all(fingerprint for _, fingerprint in fingerprints)
        class_stamp = digest(layout, fingerprints, unassigned) if known else ""
        save(index, _index(summary, class_stamp, old), private=True)
        save(out / "marks.csv", marks_csv(summary), private=True)
    except OSError as error:
        raise _unwritable(out, error) from None
    return summary
