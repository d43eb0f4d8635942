"""Find or make the LMS's column for each published assignment."""

from collections.abc import Callable, Iterable

from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.database import writing
from grader.lms.lti.services import LmsClient
from grader.lms.models import GradeColumn, LmsCourse


def update_columns(
    course: LmsCourse, published: Iterable[AssignmentRecord], keep_turn: Callable[[], None]
) -> None:
    """Take up the columns that links have made, forget deleted ones, and make those that are missing."""
    client = LmsClient(course)
    if not client.can_list_columns:
        return
    listed, columns = client.columns(), GradeColumn.objects.filter(course=course)
    with writing():
        keep_turn()
        # An LMS may spell an address in two ways, so only a column that also refuses scores has gone.
        refusing = columns.filter(delivery__status=404)
        GradeColumn.objects.filter(id__in=refusing.values("id")).exclude(url__in=listed).delete()
        for url, assignment in listed.items():
            if assignment:
                GradeColumn.objects.get_or_create(course=course, url=url, defaults={"assignment": assignment})
    have = set(columns.values_list("assignment", flat=True))
    for record in published:
        if client.can_make_columns and record.name not in have and record.spec.out_of:
            url = client.make_column(record.name, record.spec.title, record.spec.out_of)
            with writing():
                keep_turn()
                GradeColumn.objects.get_or_create(
                    course=course, url=url, defaults={"assignment": record.name}
                )
