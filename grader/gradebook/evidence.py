"""What an assignment's experiments have measured."""

import msgspec

from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.grades import Evidence
from grader.gradebook.models import Measurement
from grader.judge.results import TestResult


def read_evidence(record: AssignmentRecord, attempt: int) -> dict[str, Evidence]:
    """By question, less whatever was measured by files or limits that have changed since."""
    if not record.spec.experiments:
        return {}
    stored = dict(Measurement.objects.filter(attempt=attempt).values_list("source", "cases"))
    return {
        experiment.question: Evidence(experiment, msgspec.json.decode(cases, type=tuple[TestResult, ...]))
        for experiment in record.spec.experiments
        if (cases := stored.get(record.experiment_sources[experiment]))
    }
