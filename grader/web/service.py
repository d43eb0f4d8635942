"""What the pages of one process share. Whatever two processes must agree on is in the database."""

from dataclasses import dataclass
from datetime import datetime

from django.http import HttpRequest

from grader.web.config import Address
from grader.web.models import Account
from grader.workers.assignment_cache import AssignmentCache
from grader.workers.dispatcher import Dispatcher

KEY = "fairmark.service"  # in the WSGI environment


@dataclass
class Service:
    address: Address
    assignment_cache: AssignmentCache
    dispatcher: Dispatcher
    attempts_per_hour: int
    quota_megabytes: int


class Request(HttpRequest):
    """A request that `access` has let through."""

    user: Account
    service: Service
    arrived: datetime  # when its last byte came, however long it then waited for a thread
