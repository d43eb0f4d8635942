"""What `email:` in course.yaml may say. The password is in FAIRMARK_EMAIL_PASSWORD, and in no file."""

from email.utils import parseaddr
from typing import Annotated, Literal

from msgspec import Meta

from grader.course.settings import Settings, is_loopback


class EmailSettings(Settings, frozen=True):
    server: Annotated[str, Meta(pattern=r"^[\w.-]+$", description="a host name, with no port")]
    sender: str
    port: Annotated[int, Meta(ge=1, le=65535)] = 587
    username: str = ""
    security: Literal["starttls", "tls", "none"] = "starttls"

    def __post_init__(self) -> None:
        user, _, domain = parseaddr(self.sender)[1].partition("@")
        if not (user and domain and self.sender.isprintable()):
            raise ValueError(f"sender must be an address like course@example.edu, not {self.sender!r}")
        if self.security == "none" and not is_loopback(self.server):
            raise ValueError(
                "security: none is only for a server on this machine, as emails carry sign-in links. "
                "Use starttls or tls"
            )
