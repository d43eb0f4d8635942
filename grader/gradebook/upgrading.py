"""What a migration cannot do for a gradebook of the first release, as it needs the course's files."""

from collections import namedtuple

from grader.course.assignment import Assignment
from grader.files import digest, digest_files
from grader.gradebook.models import Measurement, StoredSnapshot
from grader.gradebook.snapshots import experiment_source, file_digests


def finish_upgrade(assignment: Assignment) -> None:
    """Tie its results and evidence to the files as they are now, so that they show until the next edit."""
    snapshots = StoredSnapshot.objects.filter(assignment=assignment.name, files__isnull=True)
    snapshots.update(files=file_digests(assignment))

    spec = assignment.spec
    # The first release's digest of an experiment held the repr of the two limits that there were then.
    Limits = namedtuple("Limits", "cpu_seconds memory_mb")
    limits = Limits(spec.limits.cpu_seconds, spec.limits.memory_mb)
    lists = [spec.files, spec.provided, spec.packages, spec.preload, spec.stubs]
    settings = [*lists, limits, spec.per_student_seeds]
    files = (assignment.provided, assignment.public, assignment.hidden)
    common = digest(settings, assignment.image, *map(digest_files, files))
    for experiment in spec.experiments:
        then = digest(common, experiment.question, experiment.cpu_seconds, experiment.give_up_after)
        Measurement.objects.filter(source=then).update(source=experiment_source(assignment, experiment))
