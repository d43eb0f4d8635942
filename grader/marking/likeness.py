"""Which work is alike: identical written answers, and code that fails the same tests in the same way.

Alike work has the same key. An empty key is like nothing.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from html import unescape
from typing import Literal

from django.db.models import Count, F, Q, QuerySet

from grader.course.question import Question
from grader.documents.converter import Converter
from grader.documents.document import Block
from grader.files import digest
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.compute_grades import compute_grade
from grader.gradebook.database import writing
from grader.gradebook.grades import Grade, QuestionGrade
from grader.judge.results import Outcome, TestResult
from grader.judge.scoring import Status, counted
from grader.marking.locating import find_headings
from grader.marking.models import PileRow
from grader.marking.pile import pile_of
from grader.marking.work import MarkedWork

Likeness = Literal["answer", "failure"]
_LAYOUT = re.compile(r"</?(?:p|br|div)\b[^<>]*>")
_INCIDENTAL = re.compile(r"\bline \d+|\bcell \d+|\b0x[0-9a-f]+|\b\d[\d.]{0,9} ?(?:s|ms|MB)\b")


def failure_key(record: AssignmentRecord, part: QuestionGrade) -> str:
    if part.auto_status is Status.NOT_GRADED:
        return ""
    ways = [
        (test.id, result.outcome.value, _way(result, record.spec.per_student_seeds))
        for test, result in counted(part.tests)
        if result.outcome is not Outcome.PASSED
    ]
    return digest(record.name, part.question.id, ways)[:24] if ways else ""


def _way(result: TestResult, inputs_differ: bool) -> str:
    """What a failure says, less where in the student's own code it came about."""
    if result.outcome in (Outcome.TIMEOUT, Outcome.MEMORY):
        return ""
    said = _INCIDENTAL.sub("", result.message)
    cause = said.partition("\n")[0]
    if inputs_differ:
        return re.sub(r"[\W\d]+", " ", cause)
    return cause if result.outcome is Outcome.ERROR else said


def answer_key(work: MarkedWork, question: Question) -> str:
    """Spacing, file names and formats do not count. With no answer in a file of its own, the code is it."""
    if not question.written:
        return ""
    paths = work.answers(question)
    if not question.answers:
        paths = list(dict.fromkeys(paths + work.code()))
    contents = sorted(_content(work, path, question) for path in paths)
    return digest(work.assignment.name, question.id, contents)[:24] if contents else ""


def _content(work: MarkedWork, path: str, question: Question) -> str:
    """Of a notebook, only this question's cells. A file that is not shown whole is like its copies alone."""
    document = work.document(path)
    if document is None or document.problem or any("left-out" in block.html for block in document.blocks):
        return work.files[path]
    blocks = document.blocks
    if any(block.cell for block in blocks):
        starts = find_headings(document, work.assignment.spec.questions)
        if start := starts.get(question.id):
            # A cell with words above the next heading may hold the end of this answer.
            later = [other for other in starts.values() if other.block > start.block]
            end = min((other.block + 1 if other.line else other.block for other in later), default=None)
            blocks = blocks[start.block : end]
    return digest(*map(_essence, blocks))


def _essence(block: Block) -> str:
    if block.kind == "code":
        return "\n".join(line.rstrip() for line in block.text.split("\n") if line.strip())
    if block.kind == "page":
        return block.html
    return " ".join(unescape(_LAYOUT.sub(" ", block.html)).split())


def uncompared(record: AssignmentRecord) -> QuerySet[PileRow]:
    return PileRow.objects.filter(assignment=record.name, is_listed=True).exclude(compared=F("stamp"))


def compare_class(
    record: AssignmentRecord, hidden_for: Callable[[Grade], Sequence[str]], converter: Converter
) -> None:
    """Convert the files of all new work, in the order of marking, and find its keys."""
    rows = uncompared(record).order_by("-is_open", "place").values_list("student", "attempt", "stamp")
    for student, attempt, stamp in dict.fromkeys(rows):
        grade = compute_grade(record, student)
        if grade.attempt != attempt:  # more has come in, and the pile has yet to hear of it
            continue
        work = MarkedWork(record.assignment, grade, hidden_for(grade))
        work.convert(work.all_answers() + work.code(), converter)
        keys = [
            (part, answer_key(work, part.question), failure_key(record, part)) for part in grade.questions
        ]
        with writing():
            own = PileRow.objects.filter(student=student, stamp=stamp)
            for part, answer, failure in keys:
                own.filter(question=part.question.id).update(
                    compared=stamp, answer_key=answer, failure_key=failure
                )


def alike(record: AssignmentRecord, question: Question, likeness: Likeness, key: str) -> QuerySet[PileRow]:
    """The members of one group."""
    rows = pile_of(record, question).filter(compared=F("stamp"), **{f"{likeness}_key": key})
    return rows if key else rows.none()


def key_of(row: PileRow, likeness: Likeness) -> str:
    if row.compared != row.stamp:
        return ""
    return row.answer_key if likeness == "answer" else row.failure_key


def largest_groups(
    record: AssignmentRecord, question: Question, likeness: Likeness
) -> Iterator[tuple[str, int, int]]:
    """The key, the size and the number that need a marker, of each group; the largest first."""
    field = f"{likeness}_key"
    rows = pile_of(record, question).filter(compared=F("stamp")).exclude(**{field: ""})
    sizes = rows.values_list(field).annotate(size=Count("id"), left=Count("id", filter=Q(is_open=True)))
    return iter(sizes.order_by("-size", field))
