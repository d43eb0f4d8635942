from grader.course.assignment import Course
from grader.gradebook.assignment_record import AssignmentRecord
from grader.web.offerings import shut_out
from tests.gradebook.test_released import course  # noqa: F401  # a fixture


def test_whoever_saw_their_marks_under_the_first_release_stays_shut_out(course):  # noqa: F811
    record = AssignmentRecord.open(Course(course), "toy")
    seen = set(shut_out(record).values_list("student", flat=True))
    assert "ada01" in seen and "ben02" not in seen  # he is held back
    assert not shut_out(AssignmentRecord.open(Course(course), "open"))
