"""What this app's pages share."""

from django.http import HttpResponse
from django.shortcuts import render

from grader.web.service import Request


def show(request: Request, template: str, status: int = 200, **values: object) -> HttpResponse:
    shared = {
        "course": request.service.assignment_cache.course.spec,
        "user": request.user if request.user.is_authenticated else None,
    }
    return render(request, f"lms/{template}.html", shared | values, status=status)


def cookie_name(request: Request, name: str) -> str:
    """With TLS, no neighbour in the domain can set such a cookie."""
    return f"__Host-fairmark-{name}" if request.is_secure() else f"fairmark-{name}"
