"""Start the site and the workers, and run until told to stop."""

import logging
import signal
import socket
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import waitress

from grader.errors import FairmarkError
from grader.web.arrival import TimingChannel
from grader.web.config import Address, configure
from grader.web.signals import serving
from grader.workers.last_good import home_of

THREADS = 16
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


def _set_up_log() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    for chatty in ("django.request", "waitress.queue"):  # a 404's path may hold a link's secret
        logging.getLogger(chatty).setLevel(logging.ERROR)
    logging.getLogger("django.security").setLevel(logging.CRITICAL)  # strangers could fill the log


def serve(
    root: Path,
    address: Address,
    jobs: int | None,
    scheduler: str | None,
    attempts_per_hour: int,
    quota_megabytes: int,
    invite: bool,
) -> None:
    home = home_of(root)
    listener = _listen(address)
    address = replace(address, port=listener.getsockname()[1])
    _set_up_log()
    configure(home, address)

    from django.contrib.sessions.backends.db import SessionStore
    from django.core.handlers.wsgi import WSGIHandler

    from grader.web import chores, emails
    from grader.web.accounts import invite_instructor
    from grader.web.service import KEY, Service
    from grader.workers.assignment_cache import AssignmentCache
    from grader.workers.dispatcher import Dispatcher
    from grader.workers.lanes import Lanes

    sys.setswitchinterval(0.001)  # whoever holds the write lock waits this long after each query
    SessionStore.clear_expired()
    with suppress(KeyboardInterrupt), Lanes(jobs, scheduler) as lanes:
        assignment_cache = AssignmentCache(root)
        emails.check_settings(assignment_cache.course.spec)
        dispatcher = Dispatcher(assignment_cache, lanes)
        service = Service(address, assignment_cache, dispatcher, attempts_per_hour, quota_megabytes)
        forwarded = {
            "trusted_proxy": address.proxy,
            "trusted_proxy_headers": {"x-forwarded-for", "x-forwarded-proto"},
        }
        handler = WSGIHandler()
        server = waitress.create_server(
            lambda environ, start_response: handler(environ | {KEY: service}, start_response),
            sockets=[listener],
            threads=THREADS,
            connection_limit=CONNECTIONS,
            asyncore_use_poll=True,
            max_request_body_size=MAX_BODY,
            ident="Fairmark",
            **(forwarded if address.url else {}),
        )
        serving.send(sender=None, service=service)  # first, as a receiver may refuse a setting
        server.channel_class = TimingChannel
        if secret := invite_instructor(invite):
            print(f"An instructor can join, once, at {service.link('join', secret)}")
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        lanes.callback(dispatcher.stop)
        title = service.course.title
        print(f"Serving {title} at {address.site}/ (port {address.port}). Ctrl-C stops.", flush=True)
        chores.start(service)
        service.dispatcher.start()
        server.run()  # it returns on Ctrl-C
        raise KeyboardInterrupt  # so that running jobs are abandoned: they are still pending
