"""What a handout holds. Files are picked by name: nothing is released for being in the same folder."""

from dataclasses import replace

import msgspec

from grader.client.manifest import (
    KIT,
    MANIFEST,
    NEWER,
    SETTINGS,
    Manifest,
    Outline,
    PublicSettings,
    fingerprint,
)
from grader.course.assignment import Assignment
from grader.course.policy import Policy
from grader.course.skeleton import skeleton
from grader.errors import FairmarkError
from grader.files import Files
from grader.judge.markers import matches
from grader.judge.plans import plan, with_plan
from grader.python.runtime import Runtime, installed_packages
from grader.release.check_cells import with_check_cells
from grader.release.pictures import shown_pictures
from grader.release.vendor import LIBRARIES, lines, modules, pins, template
from grader.text import decode

_IGNORED = (".venv/", "__pycache__/", ".pytest_cache/", ".ipynb_checkpoints/", "/junit.xml", f"*{NEWER}")


def public_part(assignment: Assignment) -> Assignment:
    """The assignment as students have it. A rubric can give an answer away, so that stays behind too."""
    ids = [test.id for test in plan(assignment) if not test.hidden]

    def public(patterns: tuple[str, ...]) -> tuple[str, ...]:
        """The others name hidden tests."""
        return tuple(each for each in patterns if any(matches(id, [each]) for id in ids))

    questions = tuple(
        msgspec.structs.replace(question.for_students(), written=(), tests=public(question.tests))
        for question in assignment.spec.questions
    )
    spec = msgspec.structs.replace(
        assignment.spec,
        questions=questions,
        in_sandbox=public(assignment.spec.in_sandbox),
        policy=Policy(),
        experiments=(),
        per_student_seeds=False,
    )
    planned = with_plan(assignment, public_only=True)
    return replace(planned, spec=spec, hidden={}, solution={}, image=None, dockerfile={})


def course_files(assignment: Assignment) -> Files:
    """The released files that the instructor wrote."""
    instructions = decode(assignment.handout).replace("\r\n", "\n") or f"# {assignment.spec.title}"
    start = with_check_cells(assignment, skeleton(assignment))
    readme = {"README.md": f"{instructions.rstrip()}\n".encode()}
    return _joined(start, assignment.provided, assignment.public, shown_pictures(assignment), readme)


def _joined(*parts: Files) -> Files:
    names: set[str] = set()
    for path in (path for part in parts for path in part):
        if path.lower() in names:
            raise FairmarkError(f"The handout would have two files called {path}. Rename the assignment's.")
        names.add(path.lower())
    return {path: data for part in parts for path, data in part.items()}


def _stubbed(assignment: Assignment) -> bytes:
    """The packages that grading replaces with stubs: students need the real ones to run their own code."""
    names = {name for stub in assignment.spec.stubs for name in installed_packages().get(stub, ())}
    return lines(sorted(names))


def _json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"


def handout(assignment: Assignment, runtime: Runtime) -> Files:
    """Every file, with no check on what is in it: `release.publish.prepare` is the way to a safe one."""
    python = runtime.python.rpartition(".")[0]
    public = public_part(assignment)
    spec = public.spec
    outline = Outline(spec.title, spec.files, tuple({"id": question.id} for question in spec.questions))
    manifest = Manifest(assignment.name, outline, python, runtime.packages, bool(assignment.hidden), {})
    kit = {
        **modules(),
        **{f"provided/{path}": data for path, data in assignment.provided.items()},
        **{f"public/{path}": data for path, data in assignment.public.items()},
        "requirements.txt": lines([*LIBRARIES, *pins(runtime.packages)]),
        "extras.txt": _stubbed(assignment),
        ".gitattributes": b"* -text linguist-generated\n",
        ".gitignore": b"!*\n__pycache__/\n.DS_Store\n",  # whatever else the student ignores, CI needs these
    }
    ours = {
        **{f"{KIT}/{path}": data for path, data in kit.items()},
        SETTINGS: _json(PublicSettings(spec, public.planned.decode())),
        "check.py": template("launcher.py"),
        f"{KIT}/fairmark_precheck.py": template("for_pytest.py"),
        "pytest.ini": template("pytest.ini"),
        ".gitignore": lines([*_IGNORED, manifest.packed]),
        ".github/workflows/check.yml": template("ci/github.yml").replace(b"3.11", python.encode()),
        ".gitlab-ci.yml": template("ci/gitlab.yml").replace(b"3.11", python.encode()),
    }
    files = _joined(course_files(assignment), ours)
    names = ", ".join(f"`{name}`" for name in spec.files)
    text = template("instructions.md").decode()
    files["README.md"] += text.format(
        files=names, question=spec.questions[0].id, packed=manifest.packed
    ).encode()
    manifest.files.update((path, fingerprint(files[path])) for path in sorted(files))
    return files | {MANIFEST: _json(manifest)}
