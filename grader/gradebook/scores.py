"""Which attempt counts, and what it earns: by the tests that graded it, and the marks as they now are."""

from fractions import Fraction
from functools import cache, lru_cache, partial

from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.class_work import AttemptRow, Candidate, ClassWork
from grader.gradebook.entered_marks import Versions, on_total, with_marks
from grader.gradebook.grades import Grade, Lateness, QuestionGrade, Written
from grader.gradebook.late_days import LateDays
from grader.gradebook.snapshots import LETTERS, OUTCOMES
from grader.intake.written_answers import absent_answers
from grader.judge.results import Outcome, TestInfo, TestResult
from grader.judge.scoring import Score, Status, score

NO_VERDICT = LETTERS[Outcome.NOT_GRADED]
Places = dict[int, TestInfo]  # a question's tests, by where their letters are


class Scorer:
    """Most of a class fails in the same few ways, so each way is scored once."""

    def __init__(self, record: AssignmentRecord) -> None:
        self.record, self._last = record, record.last_snapshot()
        self._wants_answers = any(question.answers for question in record.spec.questions)
        self._outdated = cache(self._find_outdated)
        self._places = cache(self._find_places)
        self._questions = lru_cache(4096)(self._score_questions)
        self._question = lru_cache(16384)(self._score_question)
        self._result = cache(TestResult)
        self._scores: dict[object, Score] = {}

    def grade(self, work: ClassWork, student: str, marks: Versions, counted: Candidate | None) -> Grade:
        """With only what its total depends on. `compute_grades` adds the rest, at several times the cost."""
        if counted:
            attempt, lateness = counted
            absent = self._absent(work, attempt)
            questions = [
                with_marks(scored, marks, attempt.work, scored.question.id in absent)
                for scored in self._tested(attempt)
            ]
        else:
            lateness = Lateness(*work.deadline(student))
            questions = [
                QuestionGrade(q, Fraction(), Status.GRADED, written=tuple(map(Written, q.written)))
                for q in self.record.spec.questions
            ]
        override, adjustment = on_total(marks)
        return Grade(
            student,
            name="",
            questions=tuple(questions),
            handed_in=counted is not None,
            lateness=lateness,
            override=override,
            adjustment=adjustment,
        )

    def counted(
        self, work: ClassWork, late_days: LateDays, student: str, marks: Versions
    ) -> Candidate | None:
        """The attempt that counts for a student."""
        best = work.policy.attempt == "best"
        candidates = work.candidates(student, partial(late_days.before, work, student), every=best)
        if len(candidates) > 1:
            return max(candidates, key=partial(self._promise, work, marks))  # of equals, the latest
        return candidates[0] if candidates else None

    def _promise(self, work: ClassWork, marks: Versions, candidate: Candidate) -> Fraction:
        """The most that an attempt could earn. One that awaits a verdict and may be best delays the total."""
        attempt, most = candidate.attempt, Fraction()
        absent = self._absent(work, attempt)
        for scored in self._tested(attempt):
            part = with_marks(scored, marks, attempt.work, is_absent=False)
            most += part.out_of
            if part.question.id in absent:  # with no answer, it has only what a marker gave all the same
                most -= sum(Fraction(each.item.marks) - (each.marks or 0) for each in part.written)
            if part.code_marks is not None:
                most -= Fraction(part.question.marks) - part.code_marks
        return most * (1 - candidate.lateness.penalty)

    def _tested(self, attempt: AttemptRow) -> tuple[QuestionGrade, ...]:
        """With outcomes alone: no texts, and nothing that a person entered."""
        if attempt.fault or not attempt.snapshot:
            return self._questions(attempt.snapshot or self._last, "")
        return self._questions(attempt.snapshot, attempt.outcomes)

    def _absent(self, work: ClassWork, attempt: AttemptRow) -> frozenset[str]:
        """The questions whose written parts get 0 with no marker, as no answer was handed in."""
        if not self._wants_answers:
            return frozenset()
        content = work.contents[attempt.id]
        if attempt.snapshot:
            return self.record.snapshot(attempt.snapshot).absent(content.files, content.refused)
        return absent_answers(self.record.assignment, content.files, content.refused)

    def _find_outdated(self, snapshot: int | None) -> set[str]:
        """The tests that have been edited since this snapshot."""
        if snapshot is None:
            return set()
        return self.record.snapshot(snapshot).outdated(self.record.spec, self.record.files)

    def _find_places(self, snapshot: int | None) -> list[Places]:
        plan = self.record.snapshot(snapshot).plan if snapshot else []
        return [
            {place: test for place, test in enumerate(plan) if test.question == question.id}
            for question in self.record.spec.questions
        ]

    def _score_questions(self, snapshot: int | None, letters: str) -> tuple[QuestionGrade, ...]:
        return tuple(
            self._question(snapshot, index, "".join([letters[place] for place in places if letters]))
            for index, places in enumerate(self._places(snapshot))
        )

    def _score_question(self, snapshot: int | None, index: int, letters: str) -> QuestionGrade:
        question = self.record.spec.questions[index]
        tests = list(self._places(snapshot)[index].values())
        outcomes = {
            test.id: Outcome.NOT_GRADED if test.id in self._outdated(snapshot) else OUTCOMES[letter]
            for test, letter in zip(tests, letters or NO_VERDICT * len(tests), strict=True)
        }
        # Tests of one weight are interchangeable, so there are far fewer scores than ways to fail.
        tally = (index, *sorted((test.option, test.weight, outcomes[test.id]) for test in tests))
        if tally not in self._scores:
            self._scores[tally] = score(question, tests, outcomes)
        marks, status = self._scores[tally]
        if question.marks and not tests:  # it is new, or the tests have never been collected
            status = Status.NOT_GRADED
        pairs = tuple((test, self._result(test.id, outcomes[test.id])) for test in tests)
        return QuestionGrade(question, marks, status, pairs)


scorer_for = lru_cache(64)(Scorer)  # a server asks about the same assignments again and again
