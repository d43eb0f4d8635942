"""What all settings share. It stands apart so that the pre-check need not import the YAML reader."""

from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from ipaddress import ip_address
from typing import Annotated

from msgspec import Meta, Struct

FOLDERS = ("reference", "tests_hidden", "data", "skeletons")  # of a course, with a folder for each assignment


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    pass


Id = Annotated[str, Meta(pattern=r"^[\w-]+$", description="letters, digits, - and _")]


def no_repeats(what: str, names: Iterable[str]) -> None:
    for name, count in Counter(name.lower() for name in names).items():
        if count > 1:
            raise ValueError(f"{what} {name!r} appears {count} times. Keep one, or rename the others")


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def check_marks(marks: Decimal) -> None:
    if not marks.is_finite() or marks < 0:
        raise ValueError(f"marks must be 0 or more, not {marks}")
