"""What a test's outcome depends on. When any of it changes, stored results are not reused.

It is coarse on purpose: the public tests share one digest, and the hidden tests share another.
"""

from functools import cache
from pathlib import Path

from msgspec.structs import replace

import grader
from grader.course.assignment import Assignment
from grader.files import digest, digest_files
from grader.judge.results import TestInfo

_JUDGING = ["judge/*.py", "python/**/*.py", "sandbox/*.py", "text.py", "course/test_files.py"]
_JUDGING += ["intake/matching.py", "intake/sources.py", "intake/file_names.py"]


@cache
def grader_digest() -> str:
    root = Path(grader.__file__).parent
    sources = [path.read_bytes() for pattern in _JUDGING for path in sorted(root.glob(pattern))]
    return digest(grader.__version__, sources)


def with_digests(tests: list[TestInfo], assignment: Assignment) -> list[TestInfo]:
    """Marks, titles and the policy in assignment.yaml are no part of it."""
    spec = assignment.spec
    settings = (spec.files, spec.packages, spec.preload, spec.stubs, spec.limits, spec.build, spec.tools)
    files = (assignment.sandbox_files, assignment.public, assignment.solution, assignment.dockerfile)
    # The hidden tests decide what the sandbox loads and imports in advance, so those lines count for all.
    lines = [line for data in assignment.hidden.values() for line in data.split(b"\n")]
    imports = sorted({line.strip() for line in lines if b"import " in line})
    runs_programs = any(b"student.run(" in line for line in lines)
    public = digest(settings, (imports, runs_programs), *map(digest_files, files))
    hidden = digest(public, digest_files(assignment.hidden))
    bonus = {question.id: question.bonus for question in spec.questions}
    return [
        replace(
            test,
            digest=digest(hidden if test.hidden else public, test.id, test.in_sandbox, bonus[test.question]),
        )
        for test in tests
    ]
