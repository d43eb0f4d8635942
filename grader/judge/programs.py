"""`student.run` and the `build` step: whole programs, in any language.

They get a sandbox in which none of the student's Python is loaded. The build runs there once, and what it
made comes back as data. Each test starts with the submission's files and those.
"""

import marshal
import shlex
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Annotated, Any, NamedTuple

import msgspec

from grader.course.spec import AssignmentSpec
from grader.course.tools import PYTHON_NAMES, is_own_file, needed_tools
from grader.files import Files
from grader.intake.file_names import OTHER_CODE
from grader.intake.matching import Layout
from grader.judge.results import Outcome
from grader.judge.stops import Stop, stop_for, stop_for_fault, stop_for_file
from grader.python.guest import programs as guest
from grader.python.guest import relay, wire
from grader.python.session import Reply, Session, Setup
from grader.sandbox.errors import SandboxError
from grader.text import clip, decode

BUILD_MEMORY_MB = 512  # a compiler gets this much, however little the tests allow
# How programs, object files and Java's classes begin: on Linux, macOS and Windows.
_COMPILED = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ\x90\0", b"\x64\x86", b"!<arch>\n")
_SIGNALS = {-6: "aborted", -7: "a bus error", -8: "an arithmetic error", -11: "a segmentation fault"}


@dataclass(frozen=True, repr=False)
class FinishedProgram:
    """What `student.run` returns.

    done = student.run(["python", "hello.py"])
    assert done.returncode == 0 and done.stdout == "Hello\\n"
    """

    stdout: str
    stderr: str
    returncode: int  # minus the signal's number, if one ended it

    def __repr__(self) -> str:
        return f"<a program that {self.ending}>"

    @property
    def ending(self) -> str:
        if self.returncode >= 0:
            return f"exited with status {self.returncode}"
        return f"crashed ({_SIGNALS.get(self.returncode, f'signal {-self.returncode}')})"


class Answer(msgspec.Struct, array_like=True):
    """What guest/programs.py says of a request."""

    status: str
    stdout: bytes = b""  # or the file that was asked for, or why the program did not start
    stderr: bytes = b""
    returncode: Annotated[int, msgspec.Meta(gt=-(1 << 32), lt=1 << 32)] = 0
    files: Files = {}

    @property
    def finished(self) -> FinishedProgram:
        return FinishedProgram(_text(self.stdout), _text(self.stderr), self.returncode)


class Build(NamedTuple):
    files: Files  # that it made or changed
    output: str = ""
    failure: tuple[Outcome, str] | None = None  # of every test that runs a program


class Programs:
    """One submission's sandbox for programs, and its build."""

    def __init__(
        self, spec: AssignmentSpec, layout: Layout, setup: Setup, start: Callable[[Setup], Session]
    ) -> None:
        self.spec, self.layout, self.start = spec, layout, start
        files = dict(setup.files)
        for path in layout.files.keys() - spec.provided:
            if spec.build and files[path].startswith(_COMPILED):
                del files[path]  # `make` would take a program from the student's machine as up to date
            elif path.lower().endswith(OTHER_CODE):
                files[path] = _as_plain_utf8(files[path])
        self.setup = replace(
            setup, files=files, entries=[], sources={}, shortcuts=[], preload=["subprocess"], stubs=[]
        )
        self.sandbox = start(self.setup)
        self.built: Build | None = None

    def close(self) -> None:
        self.sandbox.close()

    def build(self) -> Build:
        """Runs once. Raises Stop for a fault of ours."""
        if self.built is None:
            has_room = self.setup.memory_mb >= BUILD_MEMORY_MB or not self.spec.build
            sandbox = self.sandbox if has_room else self.start(replace(self.setup, memory_mb=BUILD_MEMORY_MB))
            try:
                built = self._build(sandbox) if self.spec.build else Build({})
                if (built.failure or not self.spec.build) and (tool := self._missing_tool(sandbox)):
                    built = Build({}, failure=(Outcome.NOT_GRADED, _not_installed(tool)))
            finally:
                if not has_room:
                    sandbox.close()
            self.built = built
        return self.built

    def files_for_imports(self) -> Files:
        """The working folder for a test that imports the work. A failed build may not touch that test."""
        built = self.build()
        if built.failure and built.failure[0] in (Outcome.NOT_GRADED, Outcome.NEEDS_REVIEW):
            raise Stop(*built.failure)
        return built.files | self.setup.files

    def _build(self, sandbox: Session) -> Build:
        step = f"The build (`{shlex.join(self.spec.build)}`)"
        sandbox.begin(self.spec.limits.load_seconds)
        reply, answer = _ask(sandbox, "build", _command(self.spec.build))
        if not answer:
            return Build({}, failure=(Outcome(reply.status), stop_for(reply, step).message))
        if answer == Answer(guest.TOO_MUCH):
            too_much = f"{step} made more than {guest.MAX_FILES >> 20} MB of files."
            return Build({}, failure=(Outcome.NEEDS_REVIEW, too_much))
        finished = answer.finished
        if answer.status == guest.NOT_STARTED:
            return Build({}, failure=(Outcome.FAILED, f"{step} could not be started: {finished.stdout}."))
        output = clip((finished.stdout + finished.stderr).strip(), 3000)
        if finished.returncode or answer.status != guest.OK:
            return Build({}, output, (Outcome.FAILED, f"{step} failed:\n{output or finished.ending}"))
        return Build({path: data for path, data in answer.files.items() if _is_inside(path)}, output)

    def _missing_tool(self, sandbox: Session) -> str | None:
        def works(name: str) -> bool:
            sandbox.begin(self.spec.limits.load_seconds)
            is_java = name in ("java", "javac")
            _, answer = _ask(sandbox, "run", [name, "-version" if is_java else "--version"], b"", {})
            # macOS has these from the start, as stubs that only say how to install them.
            if is_java or name in ("gcc", "cc", "clang", "g++", "c++", "clang++", "make"):
                return answer is not None and answer.status == guest.OK and answer.returncode == 0
            return answer is None or answer.status != guest.NOT_STARTED

        return next((need[0] for need in needed_tools(self.spec) if not any(map(works, need))), None)


class ProgramRuns:
    """One test's programs. They share its limits and its folder. Every method may raise Stop."""

    def __init__(self, programs: Programs, cpu_seconds: float) -> None:
        self.programs, self.limit = programs, cpu_seconds
        self.has_begun = False
        self.calls: list[str] = []  # the last few, for a failed test's report
        self.last: FinishedProgram | None = None
        self.used: set[str] = set()  # of the assignment's files
        self.cpu_seconds, self.memory_mb = 0.0, 0

    @property
    def output(self) -> str:
        """What the last program printed."""
        return clip(self.last.stdout, 8000) + clip(self.last.stderr, 8000) if self.last else ""

    @property
    def doubt(self) -> str:
        """Why a failure may be ours: another file could be the one that was meant."""
        rivals = self.programs.layout.rivals | self.programs.layout.doubts
        return " ".join(rivals[path] for path in sorted(self.used) if path in rivals)

    def run(
        self, command: Sequence[object], typed: str | bytes, files: Mapping[str, str | bytes]
    ) -> FinishedProgram:
        if isinstance(command, str | bytes) or not command or not all(map(_is_inside, map(str, files))):
            advice = 'Give student.run a list, such as ["python", "add.py"], and files by relative paths.'
            raise Stop(Outcome.NOT_GRADED, f"The test is at fault. {advice}")
        words = _command(command)
        given = {str(path): _bytes(data) for path, data in files.items()}
        if not self.has_begun:
            given = self._begin(words) | given
        self._check_handed_in(words)
        call = clip(shlex.join(words), 300) + (f", with the input {clip(repr(typed), 300)}," if typed else "")
        self.calls, self.last = [*self.calls[-3:], f"{call} did not finish"], None
        answer = self._ask("run", words, _bytes(typed), given)
        if answer.status == guest.NOT_STARTED:
            if not is_own_file(words[0]):
                raise Stop(Outcome.NOT_GRADED, _not_installed(words[0]))
            message = f"{words[0]} could not be started: {_text(answer.stdout)}."
            raise Stop(Outcome.FAILED, f"{message}\n{self.programs.build().output}".strip())
        self.last = answer.finished
        if answer.status != guest.OK:
            raise Stop(Outcome.FAILED, f"The program printed more than {guest.MAX_PRINTED >> 20} MB.")
        if self.last.returncode == guest.KILLED:
            raise Stop(Outcome.MEMORY, "The program was killed, most likely for using too much memory.")
        self.calls[-1] = f"{call} {self.last.ending}"
        return self.last

    def read(self, path: str) -> str:
        if not self.has_begun:
            raise Stop(Outcome.NOT_GRADED, "The test is at fault: student.read comes after student.run.")
        answer = self._ask("read", str(path))
        if answer.status == guest.TOO_MUCH:
            raise Stop(Outcome.FAILED, f"{path} is larger than {guest.MAX_FILES >> 20} MB.")
        if answer.status != guest.OK:
            raise Stop(Outcome.FAILED, f"The program did not write {path}.")
        return _text(answer.stdout)

    def _begin(self, words: list[str]) -> Files:
        """The files that the build made."""
        built = self.programs.build()
        if built.failure:
            outcome, message = built.failure
            if outcome is not Outcome.NOT_GRADED:
                self._check_handed_in(words, strictly=True)
            raise Stop(outcome, message)
        self.programs.sandbox.begin(self.limit)
        self.has_begun = True
        return built.files

    def _check_handed_in(self, words: list[str], strictly: bool = False) -> None:
        """Or a file that is not there would pass a test that expects an error."""
        layout, wanted = self.programs.layout, self.programs.spec.files
        mentioned = {part.removeprefix("./") for part in " ".join(words).split()}
        named = [path for path in wanted if path in mentioned]
        self.used.update(named or wanted)
        if not named and (strictly or all(path in layout.missing | layout.doubts for path in wanted)):
            named = list(wanted)
        for path in named:
            if stop := stop_for_file(layout, path):
                raise stop
            if path not in self.programs.setup.files:
                raise Stop(
                    Outcome.NEEDS_REVIEW, f"{path} was handed in as a kind of file that cannot be run."
                )

    def _ask(self, operation: str, *arguments: object) -> Answer:
        reply, answer = _ask(self.programs.sandbox, operation, *arguments)
        self.cpu_seconds, self.memory_mb = reply.cpu_seconds, reply.memory_mb
        if not answer:
            raise stop_for(reply, "The program")
        return answer


def _ask(sandbox: Session, operation: str, *arguments: Any) -> tuple[Reply, Answer | None]:
    """The reply, and its answer if it is "ok". That comes from the student's process, so may be anything."""
    try:
        reply = sandbox.request(guest.TAG + marshal.dumps((operation, arguments), 4))
    except SandboxError as error:
        raise stop_for_fault(error) from None
    if reply.status != "ok":
        return reply, None
    try:
        return reply, msgspec.convert(wire.decode(reply.payload), Answer)
    except (wire.WireError, msgspec.ValidationError):
        return Reply("crashed", relay.NONSENSE.encode()), None


def _command(command: Sequence[object]) -> list[str]:
    first, *rest = (word.as_posix() if isinstance(word, PurePath) else str(word) for word in command)
    return ["python" if first in (*PYTHON_NAMES, sys.executable) else first, *rest]


def _not_installed(tool: str) -> str:
    return (
        f"`{tool}` is not installed here, so this test could not run. That is no fault of the work. Install"
        " it and put it on the PATH. (Staff: for Docker, add it to the assignment's `tools` or `image`.)"
    )


def _as_plain_utf8(source: bytes) -> bytes:
    """javac refuses a byte-order mark, and sh a carriage return. What is no text stays as it is."""
    return decode(source).removeprefix("\ufeff").replace("\r\n", "\n").encode() or source


def _is_inside(path: str) -> bool:
    return not {"", ".."} & set(path.replace("\\", "/").split("/")) and "\0" not in path


def _bytes(data: str | bytes) -> bytes:
    return data if isinstance(data, bytes) else str.encode(data)


def _text(data: bytes) -> str:
    """As `subprocess.run(text=True)` gives it, with one kind of newline."""
    return data.decode(errors="replace").replace("\r\n", "\n").replace("\r", "\n")
