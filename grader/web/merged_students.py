"""When two records of one student become one, move what the site knows of them."""

from django.db.models import Model

from grader.errors import FairmarkError
from grader.gradebook.models import StoredStudent
from grader.web import accounts
from grader.web.models import Account, Disclosure, RegradeRequest


def move_rows(old: str, new: str, **_: object) -> None:
    """It runs inside the merge's transaction."""
    RegradeRequest.objects.filter(student=old).update(student=new)
    for disclosure in Disclosure.objects.filter(student=old):
        kept, _is_new = Disclosure.objects.get_or_create(
            {"at": disclosure.at, "reopened": True}, assignment_id=disclosure.assignment_id, student_id=new
        )
        kept.reopened = kept.reopened and disclosure.reopened
        kept.save()
        disclosure.delete()
    _move_account(old, new)


def _move_account(old: str, new: str) -> None:
    """If both have one, the new id's stays, unless only the old id's has been used."""
    if not (kept := Account.objects.filter(student=old).first()):
        return
    if spare := Account.objects.filter(student=new).first():
        if spare.has_joined or not kept.has_joined:
            kept, spare = spare, kept
        _fold(spare, kept)
    username = accounts.folded(new)
    if Account.objects.filter(username=username).exclude(id=kept.pk).exists():
        raise FairmarkError(f"The student id {new} is already someone's user name.")
    kept.student_id, kept.username, kept.name = new, username, StoredStudent.objects.get(id=new).name
    kept.save()


def _fold(spare: Account, kept: Account) -> None:
    """Other apps' rows, such as a sign-in through an LMS, go to the account that stays."""
    for relation in Account._meta.related_objects:
        table: type[Model] = relation.related_model
        if table._meta.app_label != "web":
            field = relation.field.name
            table._default_manager.filter(**{field: spare}).update(**{field: kept})
    spare.delete()
