"""What can go wrong with a sandbox."""

from grader.errors import FairmarkError


class SandboxError(Exception):
    """A fault of ours or of the engine's: never the student's zero."""


class NoEngine(FairmarkError):
    """There is no Docker engine that can be used."""
