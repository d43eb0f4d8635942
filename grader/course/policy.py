"""When work is due, and which attempt counts."""

from typing import Literal

from grader.course.settings import Settings


class Policy(Settings):
    attempt: Literal["latest", "best"] = "latest"
