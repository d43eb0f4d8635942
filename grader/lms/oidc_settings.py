"""The settings for sign-in by OpenID Connect. They are environment variables, since one is a secret."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec

from grader.errors import FairmarkError
from grader.lms.addresses import RULE, is_safe

PREFIX = "FAIRMARK_OIDC_"
REQUIRED = ("ISSUER", "CLIENT_ID", "CLIENT_SECRET")
OPTIONAL = ("NAME", "ID_CLAIM", "SCOPES")
DISCOVERY = "/.well-known/openid-configuration"
EDITABLE_CLAIMS = ("email", "name", "given_name", "family_name", "nickname")


@dataclass(frozen=True)
class OidcSettings:
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    name: str = "your institution"  # on the button
    id_claim: str = ""  # the claim that holds a student's id on the roster
    scopes: str = "openid email profile"


@cache
def oidc_settings() -> OidcSettings | None:
    return read_settings(os.environ)


def read_settings(environment: Mapping[str, str]) -> OidcSettings | None:
    """None when none is set."""
    given = {
        key.removeprefix(PREFIX): text.strip()
        for key, text in environment.items()
        if key.startswith(PREFIX) and text.strip()
    }
    if not given:
        return None
    for key in given:
        if key not in REQUIRED + OPTIONAL:
            known = ", ".join(PREFIX + name for name in REQUIRED + OPTIONAL)
            raise FairmarkError(f"There is no setting {PREFIX}{key}. Choose from: {known}.")
    if missing := [PREFIX + key for key in REQUIRED if key not in given]:
        raise FairmarkError(f"Sign-in by OpenID Connect also needs {' and '.join(missing)}.")
    settings = OidcSettings(**{key.lower(): text for key, text in given.items()})
    _check(settings)
    return settings


def _check(settings: OidcSettings) -> None:
    if not is_safe(settings.issuer) or "?" in settings.issuer or "#" in settings.issuer:
        raise FairmarkError(f"{PREFIX}ISSUER {RULE}, such as https://login.example.edu.")
    if settings.issuer.endswith(DISCOVERY):
        raise FairmarkError(f"{PREFIX}ISSUER is the provider's own address. Leave out {DISCOVERY}.")
    if settings.id_claim in EDITABLE_CLAIMS:
        raise FairmarkError(
            f"{PREFIX}ID_CLAIM cannot be {settings.id_claim}: name a claim that only the provider sets. "
            "A verified email address counts without it."
        )
    if "openid" not in settings.scopes.split():
        raise FairmarkError(f"{PREFIX}SCOPES must hold openid, as in `openid email profile`.")
    if not find_spec("authlib"):
        raise FairmarkError(f"{PREFIX}ISSUER needs the `oidc` extra: install fairmark[oidc].")
