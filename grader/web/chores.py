"""What the site does by the clock, away from any request."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from django.db import connection

from grader.errors import FairmarkError
from grader.web import emails, offerings, publishing
from grader.web.models import Offering
from grader.web.service import Service

EMAIL_SECONDS = 1
DISCLOSURE_SECONDS = 30
log = logging.getLogger(__name__)


def _warm_up(service: Service) -> None:
    for name in offerings.released_names():
        service.dispatcher.warm_up(name)


def _send_emails(service: Service) -> None:
    if settings := service.assignment_cache.course.spec.email:
        emails.send_waiting(settings, service.address.site)


def _note_disclosures(service: Service) -> None:
    for name in Offering.objects.filter(published=True).values_list("assignment", flat=True):
        with suppress(FairmarkError):  # staff are shown why an assignment cannot be read
            publishing.note_disclosures(service.assignment_cache.record(name))


def _repeat(chore: Callable[[Service], None], service: Service, seconds: float) -> None:
    while True:
        try:
            chore(service)
        except Exception:
            log.exception("A background task failed, and will be tried again.")
            connection.close()
        time.sleep(seconds)


def start(service: Service) -> None:
    threading.Thread(target=_warm_up, args=[service], daemon=True).start()
    for chore, seconds in ((_send_emails, EMAIL_SECONDS), (_note_disclosures, DISCLOSURE_SECONDS)):
        threading.Thread(target=_repeat, args=[chore, service, seconds], daemon=True).start()
