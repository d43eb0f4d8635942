"""What intake makes of a download."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime

from grader.files import Files


@dataclass(frozen=True)
class Work:
    """One student's files, with archives unpacked and litter dropped."""

    files: Files
    refused: tuple[str, ...] = ()  # a sentence for each entry that could not be taken, naming it
    notes: tuple[str, ...] = ()  # a sentence for anything else that was left out or changed


@dataclass(frozen=True)
class Submission:
    """Who handed something in. The files are read on demand, so that a class is never in memory at once."""

    student: str  # the course-wide id, safe as a folder name
    name: str
    read: Callable[[], Work]
    submitted: datetime | None = None  # the LMS's word; naive when it is in the course's zone
    lms_ids: dict[str, str] = field(default_factory=dict)  # such as {"moodle": "417"}, for this assignment
    group: str = ""
    late: bool = False  # the LMS says so, and gives no time
