"""What the site does by the clock, away from any request."""

import threading

from grader.web import emails, offerings, publishing
from grader.web.service import Service
from grader.workers.repeating import repeat

EMAIL_SECONDS = 1
DISCLOSURE_SECONDS = 30


def start(service: Service) -> None:
    def warm_up() -> None:
        for name in offerings.released_names():
            service.dispatcher.warm_up(name)

    def send_emails() -> None:
        if settings := service.course.email:
            emails.send_waiting(settings, service.address.site)

    def note_disclosures() -> None:
        for record in service.assignment_cache.readable(offerings.published_names()):
            publishing.note_disclosures(record)

    threading.Thread(target=warm_up, daemon=True).start()
    repeat(send_emails, EMAIL_SECONDS)
    repeat(note_disclosures, DISCLOSURE_SECONDS)
