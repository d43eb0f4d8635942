"""Where the service listens, and Django's settings for it."""

import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from grader.course.settings import is_loopback
from grader.errors import FairmarkError
from grader.gradebook.database import locked, make_home, open_gradebook, set_up

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Address:
    host: str = "127.0.0.1"
    port: int = 8000
    url: str | None = None  # what people type, when a TLS proxy stands in front
    proxy: str = "127.0.0.1"  # whose word on a request's sender and scheme is believed

    def __post_init__(self) -> None:
        if self.url is None and not is_loopback(self.host):
            raise FairmarkError(
                f"Passwords must not cross a network in the clear. To listen on {self.host}, put a TLS proxy "
                "in front, and give its address with --url https://NAME."
            )
        if self.url is not None and not self._is_origin(self.url):
            raise FairmarkError(
                f"--url must look like https://grading.example.edu, with no path, not {self.url}."
            )

    @staticmethod
    def _is_origin(url: str) -> bool:
        try:
            parts = urlsplit(url)
            extra = parts.path.strip("/") or parts.query or parts.fragment or parts.username
            return parts.scheme == "https" and bool(parts.hostname) and parts.port != 0 and not extra
        except ValueError:
            return False

    @property
    def site(self) -> str:
        return self.url.rstrip("/").lower() if self.url else f"http://{_bracketed(self.host)}:{self.port}"

    @property
    def public(self) -> str:
        """The same, or empty without --url, as the site then has no address that lasts."""
        return self.site if self.url else ""


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _secret(home: Path) -> str:
    path = home / "secret"
    path.touch(mode=0o600)
    with locked(home / "secret.lock"):
        if not (secret := path.read_text().strip()):
            path.write_text(secret := secrets.token_urlsafe(48))
    return secret


def _settings(address: Address) -> dict[str, Any]:
    host, tls = _bracketed(urlsplit(address.site).hostname or ""), address.url is not None
    prefix = "__Host-fairmark" if tls else "fairmark"  # no neighbour in the domain can set such a cookie
    return {
        "ALLOWED_HOSTS": [host] if tls else [host, "localhost", "127.0.0.1", "[::1]"],
        "CSRF_TRUSTED_ORIGINS": [address.site],
        "CSRF_COOKIE_NAME": f"{prefix}-csrf",
        "CSRF_COOKIE_SECURE": tls,
        "SESSION_COOKIE_NAME": f"{prefix}-session",
        "SESSION_COOKIE_SECURE": tls,
        "SECURE_SSL_REDIRECT": tls,
    }


def configure(home: Path, address: Address) -> None:
    """Set Django up for this address, and open the gradebook. Call it before importing the site."""
    make_home(home)
    set_up(SECRET_KEY=_secret(home), **_settings(address))
    open_gradebook(home)
