import os
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.utils import timezone

from grader.gradebook.attempts import record_upload
from grader.gradebook.audit_log import Actor
from grader.gradebook.models import Attempt, Change, StoredAssignment, StoredStudent
from grader.intake.submission import Work
from grader.workers import queue
from grader.workers.assignment_cache import AssignmentCache
from grader.workers.dispatcher import Dispatcher
from grader.workers.lanes import Lanes
from grader.workers.models import Lane, Ticket
from grader.workers.workers import Workers
from tests.gradebook.conftest import desk, empty_sqlite  # noqa: F401  # fixtures
from tests.support import WRONG


@pytest.fixture
def hand_in(desk):  # noqa: F811
    assignment = StoredAssignment.objects.get(name=desk.record.name)

    def handed_in(*students, public=True):
        attempts = []
        for student in students:
            StoredStudent.objects.get_or_create(id=student)
            empty = {"files": {}, "refused": [], "notes": []}
            attempts.append(Attempt.objects.create(assignment=assignment, student_id=student, **empty))
            if public:
                queue.add_public(attempts[-1])
        queue.add_pending()
        return [attempt.id for attempt in attempts]

    return handed_in


def drain(lane):
    order = []
    while ticket := queue.take(lane, "one"):
        order.append(ticket.attempt_id)
        queue.finish(ticket)
    return order


def test_one_student_cannot_starve_the_rest(hand_in):
    first, second, third, ada, ben = hand_in("keen", "keen", "keen", "ada", "ben")
    assert [queue.ahead_of(queue.public_ticket(attempt)) for attempt in (third, ada, ben)] == [0, 1, 2]
    assert drain(Lane.QUICK) == [third, ada, ben, second, first]


def test_a_student_has_one_run_in_a_lane_whichever_process_asks(hand_in):
    _, newest, ada = hand_in("keen", "keen", "ada")
    assert [queue.take(Lane.QUICK, holder).attempt_id for holder in ("one", "two")] == [newest, ada]
    assert queue.take(Lane.QUICK, "two") is None


def test_hidden_tests_wait_for_every_public_run_and_keep_none_waiting(hand_in):
    [ada] = hand_in("ada")
    running = queue.take(Lane.QUICK, "one")
    assert queue.take(Lane.FULL, "one") is None  # her own public run has not ended
    queue.finish(running)
    [ben] = hand_in("ben")
    assert queue.take(Lane.FULL, "one") is None
    queue.move_to_slow_lane(queue.take(Lane.QUICK, "one"))
    assert queue.take(Lane.FULL, "one") is None
    assert queue.take(Lane.SLOW, "one").attempt_id == ben
    assert queue.take(Lane.FULL, "one").attempt_id == ada

    again = hand_in("ada", "ben")  # while each has another run under way
    assert queue.ahead_of(queue.public_ticket(again[0])) == 0
    assert drain(Lane.QUICK) == again


def test_new_work_goes_before_a_regrade(hand_in):
    old = hand_in("ada", "ben", public=False)
    Attempt.objects.update(graded=timezone.now())
    queue.add_regrade(old, Actor("ines", "a fairer test"))
    [new] = hand_in("cho", public=False)
    assert drain(Lane.FULL)[0] == new


def test_a_regrade_reaches_an_attempt_that_is_being_graded(desk):  # noqa: F811
    record = desk.record
    StoredStudent.objects.create(id="ada")
    record_upload(record, "ada", Work({"toy.py": WRONG.encode()}), timezone.now(), new_seed=False)
    Attempt.objects.update(uploaded=False)  # so that it may run without Docker
    queue.add_pending()
    with Workers("local", 1) as workers:
        dispatcher = Dispatcher(AssignmentCache(desk.course), SimpleNamespace(workers={Lane.FULL: workers}))
        ticket, under_way = queue.take(Lane.FULL, "one"), dispatcher._run("toy")
        tests = desk.course / "tests_hidden/toy/test_toy.py"
        tests.write_text(tests.read_text().replace("[3, 1, 2], [3, 1, 2]", "[3, 1, 2], [3, 3, 2]"))
        assert dispatcher.regrade("toy", Actor("ines", "an easier test")) == 1
        dispatcher._grade(under_way, ticket)
        assert Attempt.objects.get().outcomes == "pppf"  # by the old tests
        while ticket := queue.take(Lane.FULL, "one"):
            dispatcher._see_through(ticket)
    assert Attempt.objects.values_list("outcomes", "pending").get() == ("pppp", False)
    assert Change.objects.values_list("by", "why").get(what="q1") == ("ines", "an easier test")


def test_a_dead_processs_ticket_is_taken_over_and_a_late_word_from_it_changes_nothing(hand_in):
    [ada] = hand_in("ada")
    lost = queue.take(Lane.QUICK, "dead")
    Ticket.objects.update(not_before=timezone.now() - timedelta(seconds=1))
    assert queue.take(Lane.QUICK, "alive").attempt_id == ada
    queue.retry_later(lost, "too late")
    assert (queue.public_ticket(ada).holder, queue.troubles_of("toy")) == ("alive", [])


def test_a_runaways_earlier_attempts_leave_the_quick_lane_with_it(hand_in):
    first, second = hand_in("keen", "keen")
    runaway = queue.take(Lane.QUICK, "one")
    [mended] = hand_in("keen")
    queue.move_to_slow_lane(runaway)
    assert (drain(Lane.QUICK), drain(Lane.SLOW)) == ([mended], [second, first])


def test_only_many_recent_uploads_are_a_rush(hand_in):
    hand_in(*["ada"] * queue.RUSH_UPLOADS, public=False)
    Attempt.objects.update(received=timezone.now() + timedelta(hours=1))
    assert not queue.is_rush()  # they came in an LMS's download
    Attempt.objects.update(uploaded=True)
    assert queue.is_rush()
    Attempt.objects.update(received=timezone.now() - queue.RUSH_TIME)
    assert not queue.is_rush()


def test_the_sites_workers_yield_the_processor_to_its_requests():
    with Lanes(1, None) as lanes:
        assert [lanes.workers[lane].submit(os.nice, 0).result() > os.nice(0) for lane in Lane] == [True] * 3


def test_a_late_thread_starts_no_workers_once_the_site_has_stopped():
    with Lanes(1, None) as lanes:
        pass
    with pytest.raises(RuntimeError, match="shut down"):
        lanes.workers[Lane.QUICK].submit(os.nice, 0)
