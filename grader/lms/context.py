"""What the site's own templates ask of this app."""

from django.http import HttpRequest

from grader.lms import people
from grader.lms.models import LmsCourse, undelivered
from grader.lms.oidc_settings import oidc_settings


def _needs_attention() -> bool:
    if not LmsCourse.objects.exists():
        return False
    return (
        LmsCourse.objects.exclude(marks_error="", columns_error="").exists()
        or undelivered().exclude(error="").exists()
        or people.waiting().exists()
    )


def for_templates(request: HttpRequest) -> dict[str, object]:
    settings = oidc_settings()
    return {"oidc_name": settings.name if settings else "", "lms_needs_attention": _needs_attention}
