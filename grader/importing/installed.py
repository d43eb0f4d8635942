"""The packages of this Python."""

from collections.abc import Mapping
from functools import cache
from importlib.metadata import packages_distributions


@cache
def installed_packages() -> Mapping[str, list[str]]:
    """By top-level module, the packages that bring it. Finding them is slow."""
    return packages_distributions()
