"""What the service adds to the gradebook: who may come in, and what students may see."""

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils import timezone

from grader.gradebook.models import StoredAssignment, StoredStudent


class Role(models.TextChoices):
    STUDENT = "student"
    MARKER = "marker"
    INSTRUCTOR = "instructor"


class Account(AbstractBaseUser):
    username = models.CharField(max_length=254, unique=True)  # case-folded; a student's is their id
    name = models.TextField()
    role = models.TextField(choices=Role)
    student = models.OneToOneField(StoredStudent, models.PROTECT, null=True)
    student_id: str | None
    disabled = models.BooleanField(default=False)
    email = models.TextField(default="")  # of staff; a student's is the roster's

    USERNAME_FIELD = "username"
    objects: BaseUserManager["Account"] = BaseUserManager()

    @property
    def is_active(self) -> bool:  # type: ignore[override]
        """Django asks on every request, so leaving the roster ends a session too."""
        return not self.disabled and (self.student is None or self.student.enrolled)

    @property
    def has_joined(self) -> bool:
        """Someone who comes in through an LMS has no password."""
        return self.has_usable_password() or self.last_login is not None

    @property
    def address(self) -> str:
        return self.student.email if self.student else self.email


class Invitation(models.Model):
    """A one-time link on which to set a password."""

    digest = models.TextField(primary_key=True)  # of the secret, which is not kept
    account = models.ForeignKey(Account, models.CASCADE, null=True)  # none for a new instructor's
    expires = models.DateTimeField()


class Token(models.Model):
    """Lets a program submit one student's work, and read the public results."""

    digest = models.TextField(unique=True)
    account = models.ForeignKey(Account, models.CASCADE)
    label = models.TextField()
    made = models.DateTimeField(default=timezone.now)


class Guess(models.Model):
    """A try at a password that has not turned out right."""

    username = models.TextField()
    address = models.TextField()
    at = models.DateTimeField(default=timezone.now, db_index=True)


class Offering(models.Model):
    """How an assignment stands on the site."""

    assignment = models.OneToOneField(StoredAssignment, models.PROTECT, primary_key=True)
    released = models.DateTimeField(null=True)  # of the current handout; none while students cannot see it
    closed = models.BooleanField(default=False)  # to submissions
    published = models.BooleanField(default=False)
    anonymous = models.BooleanField(default=False)
    request_days = models.IntegerField(default=7)  # for regrade requests, from when a student sees marks


class Handout(models.Model):
    assignment = models.OneToOneField(StoredAssignment, models.PROTECT, primary_key=True)
    instructions = models.TextField()  # Markdown
    archive = models.BinaryField()


class Regrade(models.Model):
    """Who last asked for one, and when, for the page that shows whose marks moved."""

    assignment = models.OneToOneField(StoredAssignment, models.PROTECT, primary_key=True)
    by = models.TextField()
    why = models.TextField()
    since = models.BigIntegerField()  # the place in the log
    at = models.DateTimeField(auto_now=True)


class Disclosure(models.Model):
    """A student who could see their hidden results. They hand in no more, unless an instructor lets them."""

    assignment_id: str
    student_id: str
    assignment = models.ForeignKey(StoredAssignment, models.PROTECT, db_index=False)
    student = models.ForeignKey(StoredStudent, models.PROTECT)
    at = models.DateTimeField(default=timezone.now)  # their time for regrade requests runs from here
    reopened = models.BooleanField(default=False)  # an instructor has let them

    class Meta:
        constraints = (models.UniqueConstraint(fields=["assignment", "student"], name="one_disclosure"),)


class UploadTry(models.Model):
    """An upload of the last minute, whether or not it was taken."""

    account = models.ForeignKey(Account, models.CASCADE)
    at = models.DateTimeField(default=timezone.now)


class WaitingUpload(models.Model):
    """An upload that lacks files of the last attempt. It waits for its student to say what they meant."""

    assignment = models.ForeignKey(StoredAssignment, models.PROTECT, db_index=False)
    account = models.ForeignKey(Account, models.CASCADE)
    uploads = models.BinaryField()  # MessagePack: each file's name and bytes, as they were sent
    paths = models.JSONField()  # what it holds, unpacked
    lacking = models.JSONField()
    received = models.DateTimeField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=["assignment", "account"], name="one_waiting_upload"),)


class SavedExport(models.Model):
    """An instructor's last export of an assignment, for them to download."""

    assignment = models.ForeignKey(StoredAssignment, models.PROTECT, db_index=False)
    account = models.ForeignKey(Account, models.CASCADE)
    marks = models.IntegerField()  # how many it holds
    notes = models.JSONField()
    held = models.JSONField()  # the students who were held back when it was made
    table = models.BinaryField()
    feedback = models.BinaryField(null=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["assignment", "account"], name="one_saved_export"),)


class RegradeRequest(models.Model):
    """A student asks for one question to be looked at again."""

    assignment_id: str
    student_id: str
    assignment = models.ForeignKey(StoredAssignment, models.PROTECT)
    student = models.ForeignKey(StoredStudent, models.PROTECT)
    question = models.TextField()
    reason = models.TextField()
    asked = models.DateTimeField(default=timezone.now)
    reply = models.TextField(default="")
    replied_by = models.TextField(default="")
    replied = models.DateTimeField(null=True)


class WaitingEmail(models.Model):
    """A message that has yet to be sent."""

    account = models.ForeignKey(Account, models.CASCADE)
    subject = models.TextField()
    text = models.TextField()
    path = models.TextField()  # the page that it links to; if empty, a one-time link is made as it is sent
    not_before = models.DateTimeField(default=timezone.now, db_index=True)
    tries = models.IntegerField(default=0)
    trouble = models.TextField(default="")  # why the last try failed, for staff
