"""An attempt's stored outcomes, scored by the assignment's current tests and weights."""

from collections.abc import Sequence
from functools import cache, lru_cache

from grader.course.question import Question
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.grades import QuestionGrade
from grader.gradebook.snapshots import LETTERS, OUTCOMES
from grader.judge.results import Outcome, TestInfo, TestResult
from grader.judge.scoring import Status, score

MISSING = LETTERS[Outcome.NOT_GRADED]


class Scorer:
    """Most of a class fails in the same few ways, so each way is scored once."""

    def __init__(self, record: AssignmentRecord) -> None:
        self.record = record
        self.tests = {
            q.id: [test for test in record.plan if test.question == q.id] for q in record.spec.questions
        }
        self.places = cache(self._places)
        self.question = lru_cache(4096)(self._question)
        self.result = cache(TestResult)

    def questions(self, snapshot: int | None, letters: str) -> list[QuestionGrade]:
        """With outcomes alone: no texts, and nothing that a person entered."""
        letters += MISSING
        return [
            self.question(index, "".join(map(letters.__getitem__, places)))
            for index, places in enumerate(self.places(snapshot))
        ]

    def _places(self, number: int | None) -> list[Sequence[int]]:
        """For each question, where its tests' letters are. It is -1 for a test that is new or has changed."""
        places = {}
        if number is not None and not self.record.fault:
            snapshot = self.record.snapshot(number)
            if snapshot.spec.per_student_seeds == self.record.spec.per_student_seeds:
                places = {(test.id, test.digest): place for place, test in enumerate(snapshot.plan)}
        return [[places.get((test.id, test.digest), -1) for test in tests] for tests in self.tests.values()]

    def _question(self, index: int, letters: str) -> QuestionGrade:
        question: Question = self.record.spec.questions[index]
        tests: list[TestInfo] = self.tests[question.id]
        outcomes = {test.id: OUTCOMES[letter] for test, letter in zip(tests, letters, strict=True)}
        marks, status = score(question, tests, outcomes)
        if question.marks and not tests:  # the tests have never been collected
            status = Status.NOT_GRADED
        pairs = tuple((test, self.result(test.id, outcomes[test.id])) for test in tests)
        return QuestionGrade(question, marks, status, pairs)
