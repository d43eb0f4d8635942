"""This site's key pair, and a registration as the library wants it."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from cryptography.hazmat.primitives.serialization import load_pem_private_key
from pylti1p3.dynamic_registration import generate_key_pair
from pylti1p3.registration import Registration

from grader.gradebook.database import writing
from grader.lms.models import Platform, Tool

KEY_BITS = 2048


def tool() -> Tool:
    """The key is made on first use. It lives in the gradebook, so a restored backup is still registered."""
    if found := Tool.objects.first():
        return found
    private_key, public_key = generate_key_pair(KEY_BITS)
    with writing():
        return Tool.objects.first() or Tool.objects.create(private_key=private_key, public_key=public_key)


def public_keys() -> dict[str, list[Mapping[str, Any]]]:
    return {"keys": [Registration.get_jwk(tool().public_key)]}


@cache
def _loaded(private_key: str) -> Any:
    """Reading a key takes far longer than signing with it."""
    return load_pem_private_key(private_key.encode(), None)


def registration_of(platform: Platform) -> Registration:
    ours = tool()
    return (
        Registration()
        .set_issuer(platform.issuer)
        .set_client_id(platform.client_id)
        .set_auth_token_url(platform.token_url)
        .set_auth_audience(platform.audience)
        .set_key_set_url(platform.keys_url)
        .set_tool_private_key(_loaded(ours.private_key))
        .set_tool_public_key(ours.public_key)
    )
