"""Which LMS courses are connected, who is who, and what each LMS has accepted."""

from django.db import models
from django.utils import timezone

from grader.web.models import Account


class Tool(models.Model):
    """This site, as an LMS sees it. There is one row."""

    private_key = models.TextField()  # PEM. It signs our requests to every LMS.
    public_key = models.TextField()
    sender = models.TextField(default="")  # the process whose turn it is to send marks
    sender_until = models.DateTimeField(default=timezone.now)


class Platform(models.Model):
    """One registration with an LMS. All of Canvas's schools share an issuer, so the client id counts too."""

    id: int
    issuer = models.TextField()
    client_id = models.TextField()
    login_url = models.TextField()
    token_url = models.TextField()
    keys_url = models.TextField()
    audience = models.TextField(default="")  # of our requests for a token, if it is not token_url

    class Meta:
        constraints = (models.UniqueConstraint(fields=["issuer", "client_id"], name="one_platform"),)


class LmsCourse(models.Model):
    """A course in an LMS that an instructor has connected. Launches from any other course are refused."""

    id: int
    platform = models.ForeignKey(Platform, models.CASCADE)
    context = models.TextField()  # the LMS's id for it
    deployments = models.JSONField(default=list)
    title = models.TextField()
    section = models.TextField(default="")  # of all its students, if the LMS has a course for each section

    # From its launches: our own --url, so that a trial copy of the gradebook sends nothing, and its services.
    site_url = models.TextField(default="")
    members_url = models.TextField(default="")
    columns_url = models.TextField(default="")
    scopes = models.JSONField(default=list)

    roster_read = models.DateTimeField(null=True)
    roster_due = models.DateTimeField(default=timezone.now)
    roster_error = models.TextField(default="")

    # A failure that is not about one student pauses all of the course's marks.
    failures = models.IntegerField(default=0)
    paused_until = models.DateTimeField(default=timezone.now)
    marks_error = models.TextField(default="")
    columns_error = models.TextField(default="")  # from finding or making them

    class Meta:
        constraints = (models.UniqueConstraint(fields=["platform", "context"], name="one_lms_course"),)


class Identity(models.Model):
    """A person as an LMS or an OpenID provider knows them. Only the issuer and subject say who it is."""

    id: int
    account_id: int | None
    issuer = models.TextField()
    subject = models.TextField()
    account = models.ForeignKey(Account, models.SET_NULL, null=True, related_name="identities")
    was_unlinked = models.BooleanField(default=False)  # so only an instructor may say which student it is

    # What the LMS last said, for an instructor who must decide who this is.
    name = models.TextField(default="")
    email = models.TextField(default="")
    institution_id = models.TextField(default="")

    class Meta:
        constraints = (models.UniqueConstraint(fields=["issuer", "subject"], name="one_identity"),)


class Enrolment(models.Model):
    """A student's place in an LMS course."""

    id: int
    course = models.ForeignKey(LmsCourse, models.CASCADE, related_name="enrolments")
    identity = models.ForeignKey(Identity, models.CASCADE, related_name="enrolments")
    section = models.TextField(default="")  # as the LMS last gave it

    class Meta:
        constraints = (models.UniqueConstraint(fields=["course", "identity"], name="one_enrolment"),)


class GradeColumn(models.Model):
    """Where an assignment's marks go in an LMS's gradebook. LTI calls it a line item."""

    id: int
    course_id: int
    course = models.ForeignKey(LmsCourse, models.CASCADE)
    assignment = models.TextField()
    url = models.TextField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=["course", "url"], name="one_grade_column"),)


class Delivery(models.Model):
    """One student's cell in one column. It is in the queue while `wanted` and `accepted` differ."""

    id: int
    identity_id: int
    column = models.ForeignKey(GradeColumn, models.CASCADE)
    identity = models.ForeignKey(Identity, models.CASCADE)
    wanted = models.TextField()  # such as "17.5/20", or empty for no mark
    accepted = models.TextField(default="")  # likewise, or UNKNOWN
    stamp = models.DateTimeField(null=True)  # the time on the last score that was sent
    tries = models.IntegerField(default=0)
    due = models.DateTimeField(default=timezone.now)
    error = models.TextField(default="")
    status = models.IntegerField(null=True)  # of the HTTP answer with which the LMS last refused it

    UNKNOWN = "?"  # a score was sent, and no answer came

    class Meta:
        constraints = (models.UniqueConstraint(fields=["column", "identity"], name="one_delivery"),)


class SpentSecret(models.Model):
    """A launch's nonce or a registration link that has been used. It is kept until it would have run out."""

    digest = models.TextField(primary_key=True)
    expires = models.DateTimeField(db_index=True)


def undelivered() -> models.QuerySet[Delivery]:
    """The queue. An LMS takes no score for someone who has left its course."""
    still_there = Delivery.objects.filter(identity__enrolments__course=models.F("column__course"))
    return still_there.exclude(wanted=models.F("accepted"))
