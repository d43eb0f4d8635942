"""Start with the site."""

import threading
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from django.apps import AppConfig

from grader.web.signals import serving

if TYPE_CHECKING:
    from grader.web.service import Service


def has_lti() -> bool:
    return find_spec("pylti1p3") is not None


def _start(service: "Service", **_: Any) -> None:
    from grader.lms.oidc_settings import oidc_settings

    oidc_settings()  # a wrong one stops the start
    if has_lti():
        from grader.lms.addresses import public_url
        from grader.lms.background import Sender

        sender = Sender(service.assignment_cache, public_url(service.address))
        threading.Thread(target=sender.run, daemon=True).start()


class LmsConfig(AppConfig):
    name = "grader.lms"

    def ready(self) -> None:
        serving.connect(_start)
