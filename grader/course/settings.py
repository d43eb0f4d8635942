"""The base of everything read from YAML. It stands apart so that the pre-check need not import the reader."""

from msgspec import Struct


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    pass
