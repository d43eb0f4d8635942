"""The time at which a request arrived, which decides whether work is late.

A busy server may not begin on a request for a while. So the time is taken by the thread that reads the
sockets, as each request's last byte comes in.
"""

import time
from datetime import UTC, datetime

from django.http import HttpRequest
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

HEADER = "FAIRMARK_ARRIVED"


class _TimingParser(HTTPRequestParser):  # type: ignore[misc]
    def received(self, data: bytes) -> int:
        consumed: int = super().received(data)
        self.headers[HEADER] = str(time.time())  # in place of any that the sender gave
        return consumed


class TimingChannel(HTTPChannel):  # type: ignore[misc]
    parser_class = _TimingParser


def arrived(request: HttpRequest) -> datetime:
    return datetime.fromtimestamp(float(request.META[f"HTTP_{HEADER}"]), UTC)
