"""The reports' templates, with what a site needs besides."""

from datetime import datetime
from functools import cache
from typing import Any

from django.contrib.messages import get_messages
from django.urls import reverse
from jinja2 import Environment, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from grader.files import digest_files, read_folder
from grader.reports import pages
from grader.web.config import HERE


@cache
def assets() -> dict[str, bytes]:
    files = read_folder(HERE / "static")
    return files | {"site.css": (pages.TEMPLATES / "reports" / "style.css").read_bytes() + files["site.css"]}


def stamp(time: datetime) -> str:
    """To the second, as a receipt may settle whether work was late."""
    return f"{time.day} {time:%b %Y, %H:%M:%S %Z}"


def _url(view: str, *arguments: object) -> str:
    return reverse(view, args=arguments)


def environment(**options: Any) -> Environment:
    env = pages.environment(**options | {"undefined": StrictUndefined})
    markdown = MarkdownIt("js-default").disable("image")  # this preset escapes HTML
    version = digest_files(assets())[:8]
    env.filters["markdown"] = lambda text: Markup(markdown.render(text))
    env.filters["stamp"] = stamp
    env.globals.update(
        url=_url, asset=lambda name: f"{_url('asset', name)}?{version}", get_messages=get_messages
    )
    return env
