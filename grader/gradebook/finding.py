"""Which of the gradebook's students someone means."""

from grader.errors import FairmarkError, suggest
from grader.gradebook.models import StoredStudent
from grader.intake.people import Member, Roster
from grader.text import clip


def members(**which: bool) -> list[Member]:
    rows = StoredStudent.objects.filter(**which).order_by("id")
    return [Member(*row) for row in rows.values_list("id", "name", "email", "ids")]


def find_student(who: str, everyone: Roster | None = None) -> str:
    """The id of the one student with this id, name or email address. To find many, pass `everyone`."""
    if everyone is None:
        if StoredStudent.objects.filter(id=who).exists():
            return who
        everyone = Roster(members())
    found = sorted(member.student for member in everyone.find(who))
    if len(found) > 1:
        raise FairmarkError(f"{who!r} could be {' or '.join(found)}. Give the id.")
    if not found:
        fix = suggest(who, (member.student for member in everyone.members))
        raise FairmarkError(f"The gradebook has no student {clip(who, 60)!r}. {fix}")
    return found[0]
