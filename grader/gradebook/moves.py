from grader.gradebook import audit_log
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.compute_grades import moves

__all__ = ["last_change", "moves"]


def last_change(record: AssignmentRecord) -> int:
    return audit_log.last_change(record.name)
