"""One submission, set out in its sandbox."""

from collections.abc import Callable
from functools import cache
from pathlib import PurePosixPath as Path
from typing import NamedTuple

import msgspec

from grader.course.assignment import PROBES, Assignment
from grader.intake.matching import arrange
from grader.intake.submission import Work
from grader.judge.connection import Description, Sandbox, Stop, stop_for
from grader.judge.results import Outcome
from grader.python.guest import wire
from grader.python.runtime import importable
from grader.python.session import Setup
from grader.sandbox.errors import SandboxError
from grader.text import decode

_decode_provided = cache(decode)
_importable = cache(importable)


class Loaded(NamedTuple):
    modules: dict[str, tuple[Description, dict[str, Description]]]
    notes: list[tuple[str, str, str]]  # module, text, detail
    skipped_for_time: list[str]


class LoadedWork:
    """One submission, as the tests will see it."""

    def __init__(
        self, assignment: Assignment, work: Work, start: Callable[[Setup], Sandbox], local: bool
    ) -> None:
        spec = self.spec = assignment.spec
        layout = self.layout = arrange(assignment, work)
        self.wanted = {Path(name).stem: name for name in spec.files}
        self.provided = {
            path.removesuffix(".py").replace("/", ".").removesuffix(".__init__"): (
                path,
                _decode_provided(data),
            )
            for path, data in assignment.sandbox_files.items()
            if path.endswith(".py")
        }
        entries = [module for module in self.wanted if module in layout.sources]
        setup = Setup(
            files=assignment.sandbox_files
            | {p: d for p, d in layout.files.items() if p not in assignment.sandbox_files},
            sources={module: (Path(path).name, cells) for module, (path, cells) in layout.sources.items()},
            provided=self.provided,
            aliases={Path(layout.sources[module].path).stem.lower(): module for module in entries},
            entries=entries,
            shortcuts=[Path(PROBES).stem] if PROBES in assignment.provided else [],
            preload=list(spec.preload),
            stubs=list(spec.stubs),
            installed=_importable(spec.packages) if local else None,
            load_seconds=spec.limits.cpu_seconds,
            memory_mb=spec.limits.memory_mb,
        )
        self.sandbox = start(setup)
        self.loaded: Loaded | None = None

    def load(self) -> Loaded:
        """Raises Stop."""
        if not self.loaded:
            try:
                reply = self.sandbox.load()
                if reply.status != "ok":
                    raise stop_for(reply)
                self.loaded = msgspec.convert(wire.decode(reply.payload), Loaded)
            except SandboxError as error:
                raise Stop(Outcome.NOT_GRADED, str(error), error) from None
            except (wire.WireError, msgspec.ValidationError):
                raise Stop(Outcome.CRASHED, "The code wrote to the grader's channel.") from None
        return self.loaded
