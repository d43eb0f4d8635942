"""Every URL, in every role. The table here is written apart from the site's own, and must list each route."""

import re
import subprocess
import sys
from importlib import import_module

import pytest

from tests.support import ROOT
from tests.web.roles import INSTRUCTOR, MEMBERS, ROLES, STAFF, STUDENTS, WORK
from tests.web.serving import HIDDEN_TITLE, YES, Visitor

pytestmark = pytest.mark.docker

# Each part of the site has a module with its own ALLOWED, FORM, CHANGED_BY_LOOKING and `values(site)`.
PARTS = [import_module(f"tests.{path.parent.name}.{path.stem}") for path in ROOT.glob("tests/*/*_routes.py")]
ALLOWED = {
    "static/<file>": ROLES,
    "sign-in/": ROLES,
    "forgotten/": ROLES,
    "join/<secret>/": set(),  # a link that has been used
    "": MEMBERS,
    "sign-out/": MEMBERS,
    "account/": MEMBERS,
    "assignments/<name>/handout.zip": MEMBERS,
    "assignments/<name>/": STUDENTS,
    "assignments/<name>/submit/": STUDENTS,
    "assignments/<name>/earlier-files/": STUDENTS,
    "assignments/<name>/earlier-files/answer/": STUDENTS,
    "assignments/<name>/group/invite/": STUDENTS,
    "assignments/<name>/group/withdraw/": STUDENTS,
    "assignments/<name>/group/accept/": STUDENTS,
    "assignments/<name>/group/decline/": STUDENTS,
    "assignments/<name>/group/leave/": STUDENTS,
    "assignments/<name>/request/": STUDENTS,
    "marks/": STUDENTS,
    "receipts/<attempt>/": {"ada"},
    "receipts/<attempt>/code/": {"ada"},
    "receipts/<attempt>/files.zip": {"ada", "ines"},
    "account/tokens/": STUDENTS,
    "account/tokens/<token>/revoke/": {"ada"},
    "api/assignments/<name>/submit": {"ada's token", "ben's token"},
    "api/receipts/<attempt>": {"ada's token"},
    "requests/<name>/": STAFF,
    "requests/<name>/<number>/reply/": STAFF,
    "gradebook/": INSTRUCTOR,
    "gradebook/export/": INSTRUCTOR,
    "class/<name>/": INSTRUCTOR,
    "class/<name>/request-days/": INSTRUCTOR,
    "class/<name>/review/": INSTRUCTOR,
    "class/<name>/moved/": INSTRUCTOR,
    "class/<name>/log/": INSTRUCTOR,
    "class/<name>/manage/": INSTRUCTOR,
    "class/<name>/release/": INSTRUCTOR,
    "class/<name>/set/<setting>/": INSTRUCTOR,
    "class/<name>/upload/": INSTRUCTOR,
    "class/<name>/times/": INSTRUCTOR,
    "class/<name>/regrade/": INSTRUCTOR,
    "class/<name>/export/": INSTRUCTOR,
    "class/<name>/export/<export>": INSTRUCTOR,
    "class/<name>/students/<student>/": INSTRUCTOR,
    "class/<name>/students/<student>/extend/": INSTRUCTOR,
    "class/<name>/students/<student>/override/": INSTRUCTOR,
    "class/<name>/students/<student>/hold/": INSTRUCTOR,
    "class/<name>/students/<student>/reopen/": INSTRUCTOR,
    "class/<name>/students/<student>/adjust/": INSTRUCTOR,
    "class/<name>/students/<student>/choose/": INSTRUCTOR,
    "class/<name>/students/<student>/group/": INSTRUCTOR,
    "class/<name>/withdraw/": INSTRUCTOR,
    "people/": INSTRUCTOR,
    "people/roster/": INSTRUCTOR,
    "people/section/": INSTRUCTOR,
    "people/merge/": INSTRUCTOR,
    "people/invite/": INSTRUCTOR,
    "people/links/": INSTRUCTOR,
    "people/students/<who>/link/": INSTRUCTOR,
    "people/staff/": INSTRUCTOR,
    "people/staff/<account>/link/": INSTRUCTOR,
    "people/staff/<account>/disable/": INSTRUCTOR,
}
# Enough for any of the forms to change something, if it were let through.
FORM = {"on": "on", "why": "Because", "until": "2099-02-01", "total": "25", "version": "0", "format": "csv"}
FORM |= {"label": "Mine", "name": "New Person", "username": "new", "role": "instructor"}
FORM |= {"reply": "No", "days": "3", "by": "-1", "student": "ben02", "section": "B", "old": "eva05"}
FORM |= {"new": "eva06", "partner": "cho03", "question": "q1", "reason": "Please"}
CHANGED_BY_LOOKING = {"django_session", "sqlite_sequence"}
for part in PARTS:
    ALLOWED |= part.ALLOWED
    FORM |= part.FORM
    CHANGED_BY_LOOKING |= part.CHANGED_BY_LOOKING
LIST_ROUTES = """
import sys, pathlib
from grader.web.config import Address, configure
configure(pathlib.Path(sys.argv[1]), Address())
from django.urls import get_resolver
def show(patterns, prefix):
    for each in patterns:
        if hasattr(each, "url_patterns"):
            show(each.url_patterns, f"{prefix}{each.pattern}")
        else:
            print(f"{prefix}{each.pattern}")
show(get_resolver().url_patterns, "")
"""


def everything(site):
    tables = {name for (name,) in site.rows("SELECT name FROM sqlite_master WHERE type = 'table'")}
    return {name: site.rows(f"SELECT * FROM {name}") for name in tables - CHANGED_BY_LOOKING}


def answers(visitor, url, form=FORM | YES):
    yield visitor.get(url, allow_redirects=False)
    yield visitor.send_form(url, form, allow_redirects=False)


def is_refusal(response):
    to_sign_in = response.headers.get("Location", "").startswith("/sign-in/?next=")
    return to_sign_in or response.status_code in (401, 403, 404, 405)


def prepare(site):
    """The visitors, and a URL for each route."""
    receipt = site.ada.submit(WORK)
    tokens = [site.ada.make_token(), site.ben.make_token(), site.ada.make_token(), site.ada.make_token()]
    site.ada.send_form("/account/tokens/3/revoke/")
    disabled = Visitor(site).join(link := site.ines.add_staff("gone", "instructor"))
    accounts = dict(site.rows("SELECT username, id FROM web_account"))
    site.ines.send_form(f"/people/staff/{accounts['gone']}/disable/", {"on": "on"})
    site.ines.send_form("/class/toy/export/", {"format": "csv"})
    site.settle()
    site.ines.publish()
    site.ada.send_form("/assignments/toy/request/", {"question": "q1", "reason": "Written by Ada, too."})
    site.ines.send_form("/class/toy/set/published/")
    site.ines.send_form("/class/toy/set/closed/", YES)
    visitors = {name: getattr(site, name) for name in MEMBERS} | {
        "stranger": Visitor(site),
        "disabled": disabled,
    }
    for role, token in zip(("ada's token", "ben's token", "revoked token"), tokens, strict=False):
        visitors[role] = Visitor(site, token=token)
    values = {
        "file": "site.css",
        "export": "marks.csv",
        "name": "toy",
        "question": "q1",
        "setting": "anonymous",
        "student": "ada01",
        "who": "ada01",
        "token": 4,
        "number": 1,
        "account": accounts["gone"],
        "secret": link.split("/")[-2],
        "attempt": receipt.url.split("/")[-2],
    }
    for part in PARTS:
        values |= part.values(site)
    return visitors, {
        route: "/" + re.sub(r"<(\w+)>", lambda m: str(values[m[1]]), route) for route in ALLOWED
    }


def test_the_table_lists_every_route(tmp_path):
    routes = subprocess.check_output([sys.executable, "-c", LIST_ROUTES, tmp_path], text=True).splitlines()
    assert sorted(re.sub(r"<\w+:", "<", route) for route in routes) == sorted(ALLOWED)


def test_nobody_sees_or_changes_what_is_not_theirs(site):
    visitors, urls = prepare(site)
    assert visitors.keys() == ROLES
    before = everything(site)
    for route, url in urls.items():
        for role in ROLES - ALLOWED[route]:
            for response in answers(visitors[role], url):
                assert is_refusal(response), (role, response.request.method, url, response.status_code)
                assert not re.search("Written by Ada|is_latin|Explains the idea", response.text)
        for role in ALLOWED[route]:
            shown = visitors[role].get(url)
            if role not in STAFF:
                assert not re.search(f"{HIDDEN_TITLE}|surprise|Explains the idea", shown.text), (role, url)
            if not role.startswith("ada") and role not in STAFF:
                assert not re.search("Okafor|ada01|Written by Ada", shown.text), (role, url)
            if role not in STAFF and "<name>" in route:
                unreleased = answers(visitors[role], url.replace("/toy/", "/later/"))
                assert all(map(is_refusal, unreleased)), (role, url)
            if role in MEMBERS:  # another site's form carries the cookies, but not the token
                assert visitors[role].post(url, FORM).status_code == 403, (role, url)
    assert everything(site) == before

    # The refusals above mean something only if the same requests work for those who may make them.
    for route in sorted(urls, key=lambda route: (route == "sign-out/", route.endswith("/hold/"))):
        for role in ALLOWED[route]:
            responses = answers(visitors[role], urls[route], FORM)  # a step that asks first goes no further
            statuses = [response.status_code for response in responses if not is_refusal(response)]
            assert statuses and max(statuses) < 400, (role, route, statuses)
