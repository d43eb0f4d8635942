"""This app's URLs, and who may reach them. Without the `lti` extra, the LMS page says how to install it."""

from grader.lms.apps import has_lti
from grader.lms.views import sign_in
from grader.web.access import ANYONE, FORM, GET, INSTRUCTORS, action, page

urlpatterns = [
    action("oidc/", sign_in.start, "oidc", ANYONE, "sign-in", GET),
    action("oidc/callback/", sign_in.callback, "oidc-callback", ANYONE, "sign-in", GET),
    action("lms/unlink/", sign_in.unlink, "lms-unlink", INSTRUCTORS, "lms"),
]

if has_lti():
    from grader.lms.views import launching, managing

    urlpatterns += [
        page("lti/keys/", launching.keys, "lti-keys", ANYONE),
        page("lti/login/", launching.login, "lti-login", ANYONE, FORM, from_other_sites=True),
        page("lti/launch/", launching.launch, "lti-launch", ANYONE, FORM, from_other_sites=True),
        page("lti/register/<str:secret>/", launching.register, "lti-register", ANYONE),
        page("lms/", managing.overview, "lms", INSTRUCTORS),
        action("lms/connect/", managing.offer, "lms-offer", INSTRUCTORS, "lms", GET),
        action("lms/invite/", managing.invite, "lms-invite", INSTRUCTORS, "lms"),
        action("lms/register/", managing.register, "lms-register", INSTRUCTORS, "lms"),
        action("lms/remove/", managing.remove, "lms-remove", INSTRUCTORS, "lms"),
        action("lms/courses/", managing.connect, "lms-connect", INSTRUCTORS, "lms"),
        action("lms/courses/roster/", managing.roster, "lms-roster", INSTRUCTORS, "lms"),
        action("lms/courses/section/", managing.section, "lms-section", INSTRUCTORS, "lms"),
        action("lms/courses/disconnect/", managing.disconnect, "lms-disconnect", INSTRUCTORS, "lms"),
        action("lms/confirm/", managing.confirm, "lms-confirm", INSTRUCTORS, "lms"),
        action("lms/retry/", managing.retry, "lms-retry", INSTRUCTORS, "lms"),
    ]
else:
    urlpatterns.append(page("lms/", sign_in.without_lti, "lms", INSTRUCTORS))
