"""Start the site and the workers, and run until told to stop."""

import logging
import signal
import socket
import sys
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any
from wsgiref.types import StartResponse, WSGIApplication

import waitress

from grader.course.assignment import Course
from grader.errors import FairmarkError
from grader.web.config import Address, configure
from grader.web.signals import serving

if TYPE_CHECKING:
    from grader.web.service import Service

THREADS = 8
CONNECTIONS = 500
MAX_BODY = 2 << 30  # a whole class's download


def _listen(address: Address) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
        return socket.create_server((address.host, address.port), family=family, backlog=1024)
    except OSError as error:
        raise FairmarkError(
            f"Cannot listen on {address.host}, port {address.port}: {error.strerror}. Try another --port."
        ) from None


def _application(service: "Service") -> WSGIApplication:
    from django.core.handlers.wsgi import WSGIHandler

    from grader.web.service import KEY

    handler = WSGIHandler()

    def application(environ: dict[str, Any], start_response: StartResponse) -> Iterable[bytes]:
        return handler(environ | {KEY: service}, start_response)

    return application


def _set_up_log() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    for chatty in ("django.request", "waitress.queue"):  # a 404's path may hold a link's secret
        logging.getLogger(chatty).setLevel(logging.ERROR)
    logging.getLogger("django.security").setLevel(logging.CRITICAL)  # strangers could fill the log


def _warm_up(service: "Service") -> None:
    from grader.web.models import Offering

    for name in Offering.objects.exclude(released=None).values_list("assignment", flat=True):
        service.dispatcher.warm_up(name)


def serve(
    root: Path,
    address: Address,
    jobs: int | None,
    scheduler: str | None,
    attempts_per_hour: int,
    invite: bool,
) -> None:
    home = Course(root).home
    listener = _listen(address)
    address = replace(address, port=listener.getsockname()[1])
    _set_up_log()
    configure(home, address)

    from django.contrib.sessions.backends.db import SessionStore
    from django.urls import reverse

    from grader.web.accounts import invite_instructor
    from grader.web.dispatcher import Dispatcher
    from grader.web.service import Service
    from grader.workers.assignment_cache import AssignmentCache
    from grader.workers.workers import Workers

    sys.setswitchinterval(0.001)  # whoever holds the write lock waits this long after each query
    SessionStore.clear_expired()
    with suppress(KeyboardInterrupt), Workers("docker", jobs, scheduler) as workers:
        assignment_cache = AssignmentCache(root)
        service = Service(address, assignment_cache, Dispatcher(assignment_cache, workers), attempts_per_hour)
        forwarded = {
            "trusted_proxy": address.proxy,
            "trusted_proxy_headers": {"x-forwarded-for", "x-forwarded-proto"},
        }
        server = waitress.create_server(
            _application(service),
            sockets=[listener],
            threads=THREADS,
            connection_limit=CONNECTIONS,
            asyncore_use_poll=True,
            max_request_body_size=MAX_BODY,
            ident="Fairmark",
            **(forwarded if address.url else {}),
        )
        serving.send(sender=None, service=service)  # first, as a receiver may refuse a setting
        if secret := invite_instructor(invite):
            print(f"An instructor can join, once, at {address.site}{reverse('join', args=[secret])}")
        print(
            f"Serving {assignment_cache.course.spec.title} at {address.site}/ "
            f"(port {address.port}). Ctrl-C stops.",
            flush=True,
        )
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        threading.Thread(target=_warm_up, args=[service], daemon=True).start()
        service.dispatcher.start()
        server.run()  # it returns on Ctrl-C
        service.dispatcher.stop()
        raise KeyboardInterrupt  # so that running jobs are abandoned: they are still pending
