"""Ending a test for a reason that is not its own to catch."""

from grader.intake.matching import Layout
from grader.judge.results import Outcome
from grader.python.guest.relay import NONSENSE
from grader.python.session import Lost, Reply
from grader.sandbox.errors import SandboxError

ADVICE = "Name the test under `in_sandbox` in assignment.yaml to run it beside the code."


class Stop(Exception):
    """The test is over. Catching this changes nothing: the connection remembers it, and it is the verdict."""

    def __init__(self, outcome: Outcome, message: str, fault: str = "", missing_file: str = "") -> None:
        """`fault` is set if the sandbox went away. It is the cause: see `Lost`."""
        super().__init__(message)
        self.outcome, self.message, self.fault, self.missing_file = outcome, message, fault, missing_file


class Refusal(Stop):
    """The test or the code did something that cannot cross the wire. A person looks."""

    def __init__(self, what: str) -> None:
        super().__init__(Outcome.NEEDS_REVIEW, f"{what} {ADVICE}")


def stop_for(reply: Reply, subject: str = "The code") -> Stop:
    return Stop(Outcome(reply.status), f"{subject} {reply.payload.decode(errors='replace')}.")


def stop_for_fault(error: SandboxError) -> Stop:
    return Stop(Outcome.NOT_GRADED, str(error), error.cause if isinstance(error, Lost) else "unknown")


def stop_for_nonsense() -> Stop:
    return Stop(Outcome.CRASHED, f"The code {NONSENSE}.")


def stop_for_file(layout: Layout, path: str, is_optional: bool = False) -> Stop | None:
    """For a test that needs this file, if it was not handed in, or we cannot tell which one it is."""
    if path in layout.doubts and not (is_optional and path in layout.missing):
        return Stop(Outcome.NEEDS_REVIEW, layout.doubts[path])
    if path in layout.missing:
        return Stop(Outcome.FAILED, layout.missing[path], missing_file=path)
    return None
