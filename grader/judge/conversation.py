"""What has passed over the wire in one test."""

from dataclasses import dataclass, field

from grader.judge.stops import Stop

ANY_LIBERTY = "*"
KEEPS_OBJECTS = "keeps_objects"  # the file's tests leave objects for each other, and so share one process


@dataclass
class Conversation:
    allowed: frozenset[str] = frozenset([ANY_LIBERTY])  # the liberties that the reference took
    free_requests: float = float("inf")  # past these, the wire's time is the student's
    taken: set[str] = field(default_factory=set)
    requests: int = 0
    used: set[str] = field(default_factory=set)  # of the student's modules
    output: bytes = b""
    cpu_seconds: float = 0.0
    memory_mb: int = 0
    stopped: Stop | None = None
    doubt: str = ""  # why a shortfall may be the wire's doing
    lacking: tuple[str, str] | None = None  # the last module that did not have a name, and that name
    last_result_id: int = id(None)  # holding the result itself would keep a generator from being closed
    last_call_printed: bool = False
    mismatch: str = ""  # the last failed comparison of what the code gave, in plain words
    near_names: list[str] = field(default_factory=list)  # those that the module has, once one is lacking
    tracebacks: dict[int, tuple[BaseException, str]] = field(default_factory=dict)  # by the exception's id
