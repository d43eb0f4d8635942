"""The class at a glance. It keeps a small row for each student, so that grades can stream through."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from statistics import mean, median

from grader.course.assignment import Assignment
from grader.course.question import Question
from grader.gradebook.grades import Grade, TotalState
from grader.intake.file_names import unnamed
from grader.judge.results import Outcome, TestInfo, TestResult
from grader.judge.scoring import Status
from grader.marking.pile import automatic_zeros
from grader.reports.wording import shown, so_far
from grader.text import clip, first_few

UNJUDGED = (Outcome.NOT_GRADED, Outcome.NEEDS_REVIEW)
Tests = tuple[tuple[TestInfo, TestResult], ...]


@dataclass(frozen=True, slots=True)
class StudentSummary:
    student: str
    name: str
    handed_in: bool
    status: Status
    state: TotalState
    marks: tuple[str, ...]  # each question's so far, as shown
    auto_marks: Fraction | None  # None unless the tests judged every part that counts
    total: Fraction | None
    unmarked: int
    late: bool
    attention: tuple[str, ...]
    lacking: tuple[str, ...]  # if the tests gave nothing, the wanted files that none is named like
    absent: tuple[str, ...]  # the questions whose written answer has 0 as it was not handed in


@dataclass(frozen=True)
class Rate:
    test: TestInfo
    outcomes: Counter[Outcome]

    @property
    def passed(self) -> int:
        return self.outcomes[Outcome.PASSED]

    @property
    def judged(self) -> int:
        return sum(count for outcome, count in self.outcomes.items() if outcome not in UNJUDGED)


@dataclass(frozen=True)
class Spread:
    """Marks in ten bands of a tenth each, and one more for full marks."""

    out_of: Fraction
    bands: tuple[int, ...]
    mean: Fraction
    median: Fraction


def spread(marks: Iterable[Fraction | None], out_of: Fraction) -> Spread | None:
    known = sorted((mark for mark in marks if mark is not None), key=float)
    if not known or not out_of:
        return None
    bands = Counter(min(10, 10 * mark // out_of) for mark in known)
    return Spread(out_of, tuple(bands[n] for n in range(11)), mean(known), median(known))


def attention(grade: Grade) -> Iterator[str]:
    """Why a person should look at this student, written marks apart."""
    if not grade.handed_in:
        return
    quoted = ""
    for status, outcome in zip((Status.NOT_GRADED, Status.NEEDS_REVIEW), UNJUDGED, strict=True):
        if parts := [part for part in grade.questions if part.status is status]:
            said = (r.message for part in parts for _, r in part.tests if r.outcome is outcome)
            why = clip((grade.fault or next(said, "")).strip().partition("\n")[0], 400)
            quoted += why
            ids = ", ".join(part.question.id for part in parts)
            yield f"{status.replace('_', ' ').capitalize()} ({ids}){': ' + why if why else '.'}"
    if grade.lateness.needs_time and not grade.override:
        yield "Late according to the LMS, which gave no time. There is no total until it has one."
    if not grade.override and (names := grade.lacking()):
        yield f"No file is named {' or '.join(names)}, and the tests for that gave 0."
    for part in grade.questions:
        for doubt in dict.fromkeys(mark.doubt for mark in part.all_entered if mark.doubt):
            yield f"Confirm the mark for {part.question.id}: {doubt}"
    unquoted = [sentence for sentence in grade.refused if sentence not in quoted]
    yield from first_few(unquoted, 3, "And {} more could not be taken.")


class Summary:
    def __init__(self, assignment: Assignment, unassigned: Sequence[str] = ()) -> None:
        self.name, self.spec = assignment.name, assignment.spec
        self.unassigned = unassigned  # a sentence for each entry of the download that went to nobody
        self.rows: list[StudentSummary] = []
        self._rates: dict[str, Rate] = {}
        self._uncounted: dict[int, list[Tests]] = {}  # by identity: brief grades that are alike share them
        self.auto_out_of = self.out_of = Fraction()

    def add(self, grade: Grade) -> None:
        if not self.rows:
            self.auto_out_of, self.out_of = grade.auto_out_of, grade.out_of
        for part in grade.questions:
            self._uncounted.setdefault(id(part.tests), []).append(part.tests)
        if len(self._uncounted) > 500:
            self._count()
        handed_in = grade.handed_in
        earned_nothing = handed_in and not grade.auto_marks
        judged = handed_in and all(part.auto_status is Status.GRADED for part in grade.required)
        self.rows.append(
            StudentSummary(
                student=grade.student,
                name=grade.name,
                handed_in=handed_in,
                status=grade.status,
                state=grade.state,
                marks=tuple(shown(so_far(q), q.out_of) if handed_in else "" for q in grade.questions),
                auto_marks=grade.auto_marks if judged else None,
                total=grade.total,
                unmarked=grade.unmarked,
                late=bool(grade.lateness.late_by),
                attention=tuple(attention(grade)),
                lacking=tuple(unnamed(self.spec.files, grade.paths)) if earned_nothing else (),
                absent=tuple(part.question.id for part in grade.questions if automatic_zeros(part)),
            )
        )

    def _count(self) -> None:
        for alike in self._uncounted.values():
            for test, result in alike[0]:
                if test.id not in self._rates:
                    self._rates[test.id] = Rate(test, Counter())
                self._rates[test.id].outcomes[result.outcome] += len(alike)
        self._uncounted.clear()

    @property
    def rates(self) -> dict[str, Rate]:
        """By test id."""
        self._count()
        return self._rates

    def count(self, status: Status) -> int:
        """Among those who handed something in."""
        return sum(row.handed_in and row.status == status for row in self.rows)

    @property
    def missing(self) -> list[StudentSummary]:
        return [row for row in self.rows if not row.handed_in]

    @property
    def absent(self) -> list[tuple[Question, list[StudentSummary]]]:
        """Each question with those whose written answer to it was not handed in."""
        lists = [(q, [row for row in self.rows if q.id in row.absent]) for q in self.spec.questions]
        return [(question, rows) for question, rows in lists if rows]

    @property
    def flagged(self) -> list[tuple[tuple[str, ...], list[StudentSummary]]]:
        """Each cause for a person's attention, with all whom it concerns; the gravest first."""
        causes = defaultdict(list)
        for row in sorted(self.rows, key=lambda row: -list(Status).index(row.status)):
            if row.attention:
                causes[row.attention].append(row)
        return list(causes.items())

    @property
    def alarm(self) -> str:
        """A sentence, if the whole class lacks a wanted file."""
        graded = [row for row in self.rows if row.handed_in and row.status is Status.GRADED]
        names = [name for name in self.spec.files if all(name in row.lacking for row in graded)]
        if len(graded) < 2 or not names:
            return ""
        return (
            f"None of the {len(graded):,} students graded handed in {' or '.join(names)}."
            f" Is this the right download for {self.name}?"
        )

    @property
    def unmarked(self) -> int:
        return sum(row.unmarked for row in self.rows)

    @property
    def auto_spread(self) -> Spread | None:
        return spread((row.auto_marks for row in self.rows), self.auto_out_of)

    @property
    def total_spread(self) -> Spread | None:
        return spread((row.total for row in self.rows), self.out_of)
