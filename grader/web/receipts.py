"""What a student may know of an attempt before marks are published.

It comes from a run of the public tests alone. So neither a result nor the time at which it appears can
depend on a hidden test.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from fractions import Fraction
from functools import cached_property

from django.utils import timezone

from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.compute_grades import compute_grade
from grader.gradebook.grades import Grade, Lateness, QuestionGrade
from grader.gradebook.models import Attempt
from grader.judge.results import Outcome, TestInfo, TestResult
from grader.judge.scoring import Status, Tally, tally
from grader.judge.view import student_view
from grader.workers import queue
from grader.workers.models import Lane, PublicRun
from grader.workers.public_runs import current_run, read_json

MAX_PAUSE_SECONDS = 5


@dataclass
class Receipt:
    record: AssignmentRecord
    attempt: Attempt
    student: str  # who is asking: its author, or a partner

    def __post_init__(self) -> None:
        # In this order, since a run is saved as its ticket goes.
        self.ticket = queue.public_ticket(self.attempt.pk)
        self.run = None if self.ticket else current_run(self.record, self.attempt.pk)

    @property
    def received(self) -> datetime:
        return self.attempt.received.astimezone(self.record.zone)

    @cached_property
    def lateness(self) -> Lateness:
        return compute_grade(self.record, self.student, self.attempt.pk, detail=False).lateness

    @property
    def late_by(self) -> timedelta:
        """Most work is plainly on time, and then no grade need be worked out."""
        due, has_sections = self.record.due, bool(self.record.schedule.sections)
        is_timed_here = self.attempt.submitted == self.attempt.received.isoformat()
        if is_timed_here and not has_sections and (due is None or self.attempt.received <= due):
            return timedelta(0)
        return self.lateness.late_by

    @cached_property
    def public_tests(self) -> list[TestInfo]:
        return [test for test in self.record.plan if not test.hidden]

    def _results(self) -> list[TestResult]:
        if self.run:
            return read_json(self.run.results)
        if self.ticket:
            return read_json(self.ticket.so_far)
        # The work came from an LMS, or the tests have changed and staff have regraded it.
        grade = compute_grade(self.record, self.student, self.attempt.pk)
        return [result for part in grade.questions for _, result in part.tests]

    @cached_property
    def tests(self) -> list[tuple[TestInfo, TestResult]]:
        """The public tests that have a result so far."""
        results = {r.id: r for r in self._results() if r.outcome is not Outcome.NOT_GRADED}
        return [student_view(test, results[test.id]) for test in self.public_tests if test.id in results]

    @cached_property
    def public(self) -> Grade:
        """Those tests by question, in the shape that reports draw. It holds no mark."""
        questions = []
        for question in self.record.spec.questions:
            if own := tuple(pair for pair in self.tests if pair[0].question == question.id):
                questions.append(QuestionGrade(question, Fraction(), Status.GRADED, own))
        refused, notes = tuple(self.attempt.refused), tuple(self.attempt.notes)
        return Grade("", "", tuple(questions), refused=refused, notes=notes)

    @property
    def is_waiting(self) -> bool:
        if self.run:
            return False
        if self.ticket:
            return True
        # Work from an LMS has no run of its own, and waits for its grading.
        return not (self.attempt.graded or PublicRun.objects.filter(attempt=self.attempt).exists())

    @property
    def is_judged(self) -> bool:
        return not self.is_waiting and len(self.tests) == len(self.public_tests)

    @property
    def is_delayed(self) -> bool:
        return bool(self.ticket and self.ticket.faults)

    @property
    def is_slow(self) -> bool:
        return bool(self.ticket and self.ticket.lane == Lane.SLOW)

    @cached_property
    def ahead(self) -> int:
        """How many students come first."""
        return queue.ahead_of(self.ticket) if self.ticket else 0

    @property
    def pause(self) -> float:
        """Seconds until it is worth asking again. A whole class that asked often would slow its grading."""
        if not self.is_waiting:
            return 0.1
        waited = (timezone.now() - self.attempt.received).total_seconds()
        return min(0.2 + max(self.ahead, waited) / 5, MAX_PAUSE_SECONDS)

    @property
    def counts(self) -> Tally:
        """Public tests passed, and all of them, bonus questions apart."""
        return tally([pair for part in self.public.required for pair in part.tests])

    @property
    def missing(self) -> list[str]:
        """Each attempt stands alone, so a student must hear at once that one lacks a file."""
        return self.run.notices if self.run else []
