"""Ending a test for a reason that is not its own to catch."""

from grader.judge.results import Outcome
from grader.python.session import Reply
from grader.sandbox.errors import SandboxError


class Stop(Exception):
    """The test is over. Catching this changes nothing: the connection remembers it, and it is the verdict."""

    def __init__(
        self, outcome: Outcome, message: str, fault: SandboxError | None = None, missing_file: str = ""
    ) -> None:
        super().__init__(message)
        self.outcome, self.message, self.fault, self.missing_file = outcome, message, fault, missing_file


def stop_for(reply: Reply) -> Stop:
    return Stop(Outcome(reply.status), f"The code {reply.payload.decode(errors='replace')}.")
