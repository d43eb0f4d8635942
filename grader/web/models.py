"""What the service adds to the gradebook: who may come in, and what students may see."""

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils import timezone

from grader.gradebook.models import Assignment, Student


class Role(models.TextChoices):
    STUDENT = "student"
    MARKER = "marker"
    INSTRUCTOR = "instructor"


class Account(AbstractBaseUser):
    username = models.CharField(max_length=254, unique=True)  # case-folded; a student's is their id
    name = models.TextField()
    role = models.TextField(choices=Role)
    student = models.OneToOneField(Student, models.PROTECT, null=True)
    student_id: str | None
    disabled = models.BooleanField(default=False)

    USERNAME_FIELD = "username"
    objects: BaseUserManager["Account"] = BaseUserManager()

    @property
    def is_active(self) -> bool:  # type: ignore[override]
        """Django asks on every request, so leaving the roster ends a session too."""
        return not self.disabled and (self.student is None or self.student.enrolled)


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

    assignment = models.OneToOneField(Assignment, models.PROTECT, primary_key=True)
    released = models.DateTimeField(null=True)  # of the current handout; none while students cannot see it
    closed = models.BooleanField(default=False)  # to submissions
    published = models.BooleanField(default=False)
    anonymous = models.BooleanField(default=False)


class Handout(models.Model):
    assignment = models.OneToOneField(Assignment, models.PROTECT, primary_key=True)
    instructions = models.TextField()  # Markdown
    archive = models.BinaryField()


class Hold(models.Model):
    """A student whose results stay unpublished when the class's are not."""

    assignment = models.ForeignKey(Assignment, models.PROTECT, db_index=False)
    student = models.ForeignKey(Student, models.PROTECT)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["assignment", "student"], name="one_hold"),)


class Regrade(models.Model):
    """Who last asked for one, so that the log names them even after a restart."""

    assignment = models.OneToOneField(Assignment, models.PROTECT, primary_key=True)
    by = models.TextField()
    why = models.TextField()
    since = models.BigIntegerField()  # the place in the log
    at = models.DateTimeField(auto_now=True)
