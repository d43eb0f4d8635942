"""Start with the site."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from django.apps import AppConfig

from grader.web.signals import serving
from grader.workers.repeating import repeat

if TYPE_CHECKING:
    from grader.web.service import Service

SENDING_SECONDS = 1


def has_lti() -> bool:
    return find_spec("pylti1p3") is not None


def _start(service: "Service", **_: Any) -> None:
    from grader.lms.oidc_settings import oidc_settings

    oidc_settings()  # a wrong one stops the start
    if has_lti():
        from grader.lms.background import Sender

        repeat(Sender(service.assignment_cache, service.address.public).step, SENDING_SECONDS)


class LmsConfig(AppConfig):
    name = "grader.lms"

    def ready(self) -> None:
        serving.connect(_start)
