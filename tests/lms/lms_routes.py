"""This app's part of the test of who may see what (tests/web/test_access.py)."""

from tests.web.roles import INSTRUCTOR, ROLES

ALLOWED = {
    "lti/keys/": ROLES,
    # These refuse whoever brings nothing from an LMS or a provider. The tests beside this file bring it.
    "lti/login/": set(),
    "lti/launch/": set(),
    "lti/register/<secret>/": set(),
    "oidc/": set(),
    "oidc/callback/": set(),
    "lms/": INSTRUCTOR,
    "lms/connect/": INSTRUCTOR,
    "lms/invite/": INSTRUCTOR,
    "lms/register/": INSTRUCTOR,
    "lms/remove/": INSTRUCTOR,
    "lms/courses/": INSTRUCTOR,
    "lms/courses/roster/": INSTRUCTOR,
    "lms/courses/section/": INSTRUCTOR,
    "lms/courses/disconnect/": INSTRUCTOR,
    "lms/confirm/": INSTRUCTOR,
    "lms/retry/": INSTRUCTOR,
    "lms/unlink/": INSTRUCTOR,
}
FORM = {"issuer": "http://localhost:1", "client_id": "1"}
FORM |= dict.fromkeys(("login_url", "token_url", "keys_url"), "http://localhost:1/")
CHANGED_BY_LOOKING = {"lms_tool"}  # the key is made when it is first asked for


def values(site):
    return {}
