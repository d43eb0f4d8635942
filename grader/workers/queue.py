"""Whose attempt runs next. The queue is a table, so it outlives a crash and several processes can share it.

In each lane a student has one attempt running at most. The next turn is theirs who has waited longest,
and it goes to their newest attempt. Nothing about the two public lanes depends on the full one.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db.models import Min, Q, QuerySet
from django.utils import timezone

from grader.gradebook.attempts import not_dropped
from grader.gradebook.audit_log import Actor
from grader.gradebook.database import writing
from grader.gradebook.models import Attempt
from grader.workers.models import PUBLIC_LANES, Lane, Ticket

LEASE = timedelta(seconds=10)  # a ticket is free again this long after its holder was last heard from
RETRY_SECONDS = (5, 15, 60, 300, 900)  # after each fault of ours
RUSH_UPLOADS, RUSH_TIME = 15, timedelta(seconds=5)
BATCH = 500


def pending() -> QuerySet[Attempt]:
    """The attempts that lack a verdict in the gradebook, less those of dropped students."""
    return not_dropped(Attempt.objects.filter(pending=True))


def public_ticket(attempt: int) -> Ticket | None:
    tickets = Ticket.objects.filter(attempt=attempt, lane__in=PUBLIC_LANES)
    return tickets.select_related("attempt").first()


def add_public(attempt: Attempt, lane: Lane = Lane.QUICK) -> None:
    """For an attempt that has no public ticket."""
    with writing():
        Ticket.objects.create(attempt=attempt, lane=lane, since=_waiting_since(attempt, lane))


def _waiting_since(attempt: Attempt, lane: Lane) -> datetime:
    """A student who is waiting already keeps their place."""
    own = _free(lane).filter(attempt__student=attempt.student_id)
    return own.aggregate(first=Min("since"))["first"] or timezone.now()


def add_pending() -> None:
    """Give a ticket to whatever the gradebook says is pending, whoever put it there."""
    missing = pending().exclude(ticket__lane=Lane.FULL).values_list("id", flat=True)
    if missing.exists():
        with writing():
            Ticket.objects.bulk_create((Ticket(attempt_id=n, lane=Lane.FULL) for n in missing.all()), BATCH)


def add_regrade(attempts: list[int], actor: Actor) -> None:
    """Also ends every pause after a fault, as the instructor may just have put its cause right."""
    with writing():
        for start in range(0, len(attempts), BATCH):
            batch = Attempt.objects.filter(id__in=attempts[start : start + BATCH])
            batch.update(pending=True)
            add_pending()
            tickets = Ticket.objects.filter(lane=Lane.FULL, attempt__in=batch)
            tickets.exclude(holder="").update(run_again=True)
            # Work that has had no run yet is no regrade, and keeps its place ahead of those.
            regrades = tickets.filter(Q(attempt__graded__isnull=False) | Q(run_again=True))
            regrades.update(by=actor.by, why=actor.why)
        Ticket.objects.filter(holder="").update(not_before=timezone.now())


def is_rush() -> bool:
    """Whether uploads are coming so fast that the quick lane needs the whole machine."""
    latest = Attempt.objects.order_by("-id").values_list("uploaded", "received")[:RUSH_UPLOADS]
    since = timezone.now() - RUSH_TIME
    return sum(uploaded and received > since for uploaded, received in latest) == RUSH_UPLOADS


def _free(lane: str) -> QuerySet[Ticket]:
    return Ticket.objects.filter(lane=lane, not_before__lte=timezone.now())


def _startable(lane: Lane) -> QuerySet[Ticket]:
    running = Ticket.objects.filter(lane=lane, not_before__gt=timezone.now()).exclude(holder="")
    found = _free(lane).exclude(attempt__student__in=running.values("attempt__student"))
    if lane is Lane.FULL:
        unanswered = Ticket.objects.filter(lane__in=PUBLIC_LANES, faults=0)
        found = found.exclude(attempt__in=unanswered.values("attempt"))
    return found


def _next(lane: Lane) -> Ticket | None:
    """A lane starts nothing while a lane before it has someone waiting, so as to leave them the machine."""
    lanes = list(Lane)
    if any(_startable(earlier).exists() for earlier in lanes[: lanes.index(lane)]):
        return None
    tickets = _startable(lane).alias(is_regrade=~Q(by="")).select_related("attempt")
    return tickets.order_by("is_regrade", "since", "-attempt_id").first()


def take(lane: Lane, holder: str) -> Ticket | None:
    if not _free(lane).exists():  # most calls end here, and so need no lock
        return None
    if lane is not Lane.QUICK and not _next(lane):  # these lanes are often held up by the quick one
        return None
    with writing():
        if ticket := _next(lane):
            ticket.holder, ticket.not_before = holder, timezone.now() + LEASE
            ticket.save(update_fields=["holder", "not_before"])
        return ticket


def held(ticket: Ticket) -> QuerySet[Ticket]:
    """The ticket's row, unless its lease ran out and another process has taken it."""
    return Ticket.objects.filter(id=ticket.pk, holder=ticket.holder)


def renew(tickets: Iterable[int], holder: str) -> None:
    with writing():
        Ticket.objects.filter(id__in=tickets, holder=holder).update(not_before=timezone.now() + LEASE)


def give_back(holder: str) -> None:
    with writing():
        Ticket.objects.filter(holder=holder).update(holder="", not_before=timezone.now())


def _end_turn(ticket: Ticket) -> None:
    own = Ticket.objects.filter(lane=ticket.lane, attempt__student=ticket.attempt.student_id)
    own.update(since=timezone.now())


def finish(ticket: Ticket) -> None:
    """Remove the ticket or, if a regrade was asked for during its run, put it back in the queue."""
    with writing():
        if held(ticket).filter(run_again=True).exists():
            held(ticket).update(run_again=False, holder="", not_before=timezone.now())
            Attempt.objects.filter(id=ticket.attempt_id).update(pending=True)
        else:
            held(ticket).delete()
        _end_turn(ticket)


def move_to_slow_lane(ticket: Ticket) -> None:
    """The student's earlier attempts at the assignment go too, as they are likely to be as slow."""
    attempt = ticket.attempt
    own = {"attempt__student": attempt.student_id, "attempt__assignment": attempt.assignment_id}
    with writing():
        since = _waiting_since(attempt, Lane.SLOW)
        earlier = _free(Lane.QUICK).filter(**own, attempt__lt=attempt.pk)
        for tickets in (earlier, held(ticket)):
            tickets.update(lane=Lane.SLOW, holder="", not_before=timezone.now(), since=since)
        _end_turn(ticket)


def retry_later(ticket: Ticket, trouble: str) -> None:
    pause = timedelta(seconds=RETRY_SECONDS[min(ticket.faults, len(RETRY_SECONDS) - 1)])
    with writing():
        held(ticket).update(
            holder="", not_before=timezone.now() + pause, faults=ticket.faults + 1, trouble=trouble
        )
        _end_turn(ticket)


def ahead_of(ticket: Ticket) -> int:
    """How many other students come first in its lane."""
    if ticket.holder:
        return 0
    before = _free(ticket.lane).filter(since__lt=ticket.since)
    others = before.exclude(attempt__student=ticket.attempt.student_id)
    return others.values("attempt__student").distinct().count()


def troubles_of(assignment: str) -> list[str]:
    """Why some of an assignment's work cannot be graded just now, for staff."""
    stuck = Ticket.objects.filter(attempt__assignment=assignment).exclude(trouble="")
    return list(stuck.values_list("trouble", flat=True).distinct()[:3])
