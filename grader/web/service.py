"""What the pages of one process share. Whatever two processes must agree on is in the database."""

from dataclasses import dataclass
from datetime import datetime

from django.http import HttpRequest
from django.urls import reverse

from grader.course.course_spec import CourseSpec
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

    @property
    def course(self) -> CourseSpec:
        return self.assignment_cache.course.spec

    def link(self, view: str, *arguments: object) -> str:
        """A page's whole address."""
        return self.address.site + reverse(view, args=arguments)


class Request(HttpRequest):
    """A request that `access` has let through."""

    user: Account
    service: Service
    arrived: datetime  # when its last byte came, however long it then waited for a thread
