"""A test's last few calls, as text for a report. They are kept as messages, and read only if it fails."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from grader.python.guest import values
from grader.python.guest.endpoint import RAISE, RETURN, RETURN_ARGUMENT, Endpoint
from grader.python.guest.messages import COMMON
from grader.python.guest.plugin_base import brief
from grader.python.guest.wire import Reader


class _Words(str):
    def __repr__(self) -> str:
        return str(self)


class _Copier(Reader):
    """Reads a message as it was sent, changing nothing. An object becomes a few words."""

    max_depth = 50

    def __init__(self, data: bytes, endpoint: Endpoint, copies: dict[Any, Any]) -> None:
        super().__init__(data)
        self.endpoint, self.copies = endpoint, copies

    def other(self, tag: bytes, size: int, depth: int) -> Any:
        if tag == b"a":
            link = self.endpoint.links.by_number.get(size)
            return self.copies.get(size, link.box if link else _Words("..."))
        parts = self.group(size, depth)
        if tag == b"L":
            container: Any = values.container(COMMON[parts[1]] if isinstance(parts[1], int) else parts[1])
            header = (parts[2] or ())[:3]  # any more would make it a view of an array that is in use
            box = self.copies[parts[0]] = container.make(container.base, *header)
            container.refill(box, list.__add__(*parts[3]) if container.has_keys else parts[3])
            return box
        if tag == b"v":
            return values.build(parts[0], parts[1:])
        if tag in b"CK":
            return parts[0]
        if tag in b"cN":
            return self.copies.setdefault(parts[0], _Words(parts[2]))
        if tag == b"o":
            return self.copies.setdefault(parts[0], _Words(_object(*parts[1:])))
        if tag == b"e":
            return parts[1]
        return self._known(parts[0])

    def _known(self, ref: Any) -> Any:
        endpoint = self.endpoint
        if ref in self.copies:
            return self.copies[ref]
        if isinstance(ref, str):
            return _Words(ref.rstrip(":").rpartition(":")[2])
        if ref in endpoint.classes:
            return _Words(endpoint.classes[ref].name)
        return _Words(endpoint.describe(endpoint.imported[ref]) if ref in endpoint.imported else "...")


def _object(kind: str, data: object, number: object, members: object) -> str:
    if number is not None:
        return f"<{kind}>"
    if isinstance(data, str) and kind in ("function", "method", "builtin_function_or_method"):
        return data
    return f"{kind}({brief(data)})" if data != "" else f"<{kind}>"


class CallLog:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.calls: deque[list[Any]] = deque(maxlen=4)  # the function's name, the request, and the reply

    def lines(self) -> Iterator[str]:
        for name, request, reply in self.calls:
            copies: dict[Any, Any] = {}
            call, ending, args = f"{name}(...)", "", ()
            with suppress(Exception):
                _, (_, (_, args, kwargs)) = _Copier(request, self.endpoint, copies).group(2, 0)
                shown = [*map(brief, args), *(f"{key}={brief(value)}" for key, value in kwargs)]
                call = f"{name}({', '.join(shown)})"
            with suppress(Exception):
                kind, body = _Copier(reply, self.endpoint, copies).group(2, 0)
                if kind == RAISE:
                    ending = f" raised {body[0]}"
                elif kind in (RETURN, RETURN_ARGUMENT):
                    ending = f" returned {brief(body if kind == RETURN else args[body])}"
            yield call + ending
