"""Where the service listens, and Django's settings for it."""

import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from grader.client.submit import is_loopback
from grader.errors import FairmarkError
from grader.gradebook.database import locked, open_gradebook, set_up
from grader.reports.pages import TEMPLATES

HERE = Path(__file__).parent
APPS = ("django.contrib.contenttypes", "django.contrib.auth", "django.contrib.sessions", "grader.web")
VALIDATORS = {
    "UserAttributeSimilarity": {"user_attributes": ("username", "name")},
    "MinimumLength": {"min_length": 10},
    "CommonPassword": {},
    "NumericPassword": {},
}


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
        "ROOT_URLCONF": "grader.web.urls",
        "MIDDLEWARE": [
            "django.middleware.security.SecurityMiddleware",
            "django.middleware.clickjacking.XFrameOptionsMiddleware",
            "grader.web.access.harden",
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.common.CommonMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "grader.web.access.limit_size",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
        ],
        "TEMPLATES": [
            {
                "BACKEND": "django.template.backends.jinja2.Jinja2",
                "DIRS": [HERE / "templates", TEMPLATES, HERE.parent / "lms" / "templates"],
                "OPTIONS": {"environment": "grader.web.rendering.environment"},
            }
        ],
        "AUTH_USER_MODEL": "web.Account",
        "AUTH_PASSWORD_VALIDATORS": [
            {"NAME": f"django.contrib.auth.password_validation.{name}Validator", "OPTIONS": options}
            for name, options in VALIDATORS.items()
        ],
        "LOGIN_URL": "sign-in",
        "LOGIN_REDIRECT_URL": "home",
        "LOGOUT_REDIRECT_URL": "sign-in",
        "MESSAGE_STORAGE": "django.contrib.messages.storage.session.SessionStorage",
        "DATA_UPLOAD_MAX_NUMBER_FILES": 200,
        "USE_I18N": False,
        "CSRF_FAILURE_VIEW": "grader.web.views.common.stale_form",
        "CSRF_TRUSTED_ORIGINS": [address.site],
        "CSRF_COOKIE_NAME": f"{prefix}-csrf",
        "CSRF_COOKIE_HTTPONLY": True,
        "CSRF_COOKIE_SECURE": tls,
        "SESSION_COOKIE_NAME": f"{prefix}-session",
        "SESSION_COOKIE_SECURE": tls,
        "SECURE_SSL_REDIRECT": tls,
        "SECURE_HSTS_SECONDS": 365 * 24 * 3600,  # sent over TLS only
        "SECURE_HSTS_INCLUDE_SUBDOMAINS": True,
        "SECURE_HSTS_PRELOAD": True,
    }


def configure(home: Path, address: Address) -> None:
    """Open the gradebook with the site's own tables in it. The site's other modules can then be imported."""
    set_up(APPS, **_settings(address))
    open_gradebook(home)
    set_up(SECRET_KEY=_secret(home))
