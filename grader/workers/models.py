"""The service's queue, the public results on receipts, and copies of the course's files."""

from django.db import models
from django.utils import timezone

from grader.gradebook.models import Attempt


class Lane(models.TextChoices):
    """Each lane has workers of its own, so a run in one never keeps a run in another waiting."""

    QUICK = "quick"  # the public tests, for a few seconds at most
    SLOW = "slow"  # the public tests again, if those seconds were not enough
    FULL = "full"  # every test, for the gradebook


PUBLIC_LANES = (Lane.QUICK, Lane.SLOW)


class Ticket(models.Model):
    """An attempt's place in a lane. It is deleted when its run is saved."""

    attempt_id: int
    attempt = models.ForeignKey(Attempt, models.CASCADE, db_index=False)
    lane = models.TextField(choices=Lane)
    since = models.DateTimeField(default=timezone.now)  # when its student began to wait for a turn
    holder = models.TextField(default="")  # the process that is running it, if any
    not_before = models.DateTimeField(default=timezone.now)  # the end of a holder's lease, or of a pause
    faults = models.IntegerField(default=0)  # how often it has failed through our fault
    trouble = models.TextField(default="")  # the last fault's cause, for staff
    so_far = models.TextField(default="[]")  # JSON: list[TestResult], the public tests that have ended
    # Who asked for a regrade, and why. They are empty for new work.
    by = models.TextField(default="")
    why = models.TextField(default="")
    run_again = models.BooleanField(default=False)  # they asked during a run, which may have the old tests

    class Meta:
        constraints = (models.UniqueConstraint(fields=["attempt", "lane"], name="one_ticket"),)
        indexes = (models.Index(fields=["lane", "not_before"], name="ticket_by_lane"),)


class PublicRun(models.Model):
    """The public tests, run alone so that no hidden test can affect them. No mark is made from this."""

    attempt_id: int
    attempt = models.OneToOneField(Attempt, models.CASCADE, primary_key=True)
    tests = models.TextField()  # a digest of the public tests as they were
    results = models.TextField()  # JSON: list[TestResult]
    notices = models.JSONField()  # a sentence for each file that is missing or in doubt


class LastGood(models.Model):
    """An assignment as it last could be read, to stand in while an edit has broken its files."""

    name = models.TextField(primary_key=True)  # empty for the course's settings alone
    data = models.BinaryField()  # MessagePack
