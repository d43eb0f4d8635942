"""What the pages of one running service share."""

from collections import defaultdict, deque
from dataclasses import dataclass, field

from django.http import HttpRequest

from grader.reports.exports.marks import Export
from grader.web.config import Address
from grader.web.dispatcher import Dispatcher
from grader.web.models import Account
from grader.workers.assignment_cache import AssignmentCache

KEY = "fairmark.service"  # in the WSGI environment


@dataclass
class Service:
    """Nothing here has to outlive the process."""

    address: Address
    assignment_cache: AssignmentCache
    dispatcher: Dispatcher
    attempts_per_hour: int
    uploads: dict[str, deque[float]] = field(
        default_factory=lambda: defaultdict(deque)
    )  # recent times, by student
    desks: dict[str, tuple[str, float]] = field(
        default_factory=dict
    )  # the page that each marker has open, and since
    exports: dict[tuple[str, str], Export] = field(
        default_factory=dict
    )  # the last, by instructor and assignment


class Request(HttpRequest):
    """A request that `access` has let through."""

    user: Account
    service: Service
