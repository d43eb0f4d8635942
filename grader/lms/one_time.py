"""Secrets that work once, for a limited time. Making one writes nothing, so strangers can fill no table."""

import secrets
from dataclasses import dataclass
from datetime import timedelta

from django.core import signing
from django.utils import timezone

from grader.gradebook.database import writing
from grader.lms.models import SpentSecret
from grader.web.accounts import hashed


@dataclass(frozen=True)
class OneTime:
    purpose: str
    life: timedelta

    def make(self, content: str = "") -> str:
        """The content is signed, not hidden."""
        return self._signer.sign(content or secrets.token_urlsafe(16))

    def read(self, secret: str) -> str | None:
        """Its content, unless it is forged, too old or spent."""
        try:
            content = self._signer.unsign(secret, max_age=self.life)
        except signing.BadSignature:
            return None
        return None if SpentSecret.objects.filter(digest=hashed(secret)).exists() else content

    def spend(self, secret: str) -> bool:
        """True for one caller only."""
        with writing():
            if self.read(secret) is None:
                return False
            SpentSecret.objects.filter(expires__lt=timezone.now()).delete()
            SpentSecret.objects.create(digest=hashed(secret), expires=timezone.now() + self.life)
        return True

    def give_back(self, secret: str) -> None:
        with writing():
            SpentSecret.objects.filter(digest=hashed(secret)).delete()

    @property
    def _signer(self) -> signing.TimestampSigner:
        return signing.TimestampSigner(salt=f"grader.lms.{self.purpose}")
