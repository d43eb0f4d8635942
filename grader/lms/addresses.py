"""Which addresses may be given a token, a mark or a visitor."""

from urllib.parse import urlsplit

from grader.course.settings import is_loopback

TIMEOUT_SECONDS = 10
RULE = "must be an address that begins with https://"


def is_safe(url: str) -> bool:
    """With TLS, or on this machine."""
    try:
        parts = urlsplit(url)
        host, _ = parts.hostname, parts.port
    except ValueError:
        return False
    if not host or "@" in parts.netloc or not url.isprintable() or " " in url or "\\" in url:
        return False
    return parts.scheme == "https" or (parts.scheme == "http" and is_loopback(host))
