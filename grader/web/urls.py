"""Every URL, and who may reach it."""

from django.apps import apps
from django.urls import include, path

from grader.web.access import ANYONE, INSTRUCTORS, MEMBERS, STUDENTS, action, api, page
from grader.web.views import account, common, dashboard, home, manage, people, student

FORM = ("GET", "POST")
CLASS = "class/<str:name>/"
ONE = CLASS + "students/<str:student>/"

urlpatterns = [
    page("static/<str:file>", common.asset, "asset", ANYONE),
    page("sign-in/", account.sign_in, "sign-in", ANYONE, FORM),
    page("join/<str:secret>/", account.join, "join", ANYONE, FORM),
    # Everyone who has joined
    page("", home.home, "home", MEMBERS),
    page("sign-out/", account.sign_out, "sign-out", MEMBERS, ("POST",)),
    page("account/", account.account, "account", MEMBERS, FORM),
    page("assignments/<str:name>/handout.zip", student.handout, "handout", MEMBERS),
    # Students
    page("assignments/<str:name>/", student.assignment, "assignment", STUDENTS),
    action("assignments/<str:name>/submit/", student.submit, "submit", STUDENTS, "assignment"),
    page("receipts/<int:attempt>/", student.receipt, "receipt", STUDENTS),
    page("receipts/<int:attempt>/files.zip", student.files, "files", (*STUDENTS, *INSTRUCTORS)),
    action("account/tokens/", account.make_token, "make-token", STUDENTS, "account"),
    action("account/tokens/<int:token>/revoke/", account.revoke_token, "revoke-token", STUDENTS, "account"),
    api("api/assignments/<str:name>/submit", student.api_submit, "api-submit", "POST"),
    api("api/receipts/<int:attempt>", student.api_receipt, "api-receipt", "GET"),
    # Markers
    path("", include("grader.web.marking_urls")),
    # Instructors
    page(CLASS, dashboard.dashboard, "dashboard", INSTRUCTORS),
    page(CLASS + "review/", dashboard.review, "review", INSTRUCTORS),
    page(CLASS + "moved/", dashboard.moved, "moved", INSTRUCTORS),
    page(CLASS + "log/", dashboard.log, "log", INSTRUCTORS),
    page(CLASS + "manage/", manage.manage, "manage", INSTRUCTORS),
    action(CLASS + "release/", manage.release, "release", INSTRUCTORS, "manage"),
    action(CLASS + "withdraw/", manage.withdraw, "withdraw", INSTRUCTORS, "manage"),
    action(CLASS + "set/<str:setting>/", manage.switch, "switch", INSTRUCTORS, "manage"),
    action(CLASS + "upload/", manage.upload, "upload", INSTRUCTORS, "manage"),
    action(CLASS + "times/", manage.times, "times", INSTRUCTORS, "manage"),
    action(CLASS + "regrade/", manage.regrade, "regrade", INSTRUCTORS, "manage"),
    action(CLASS + "export/", manage.export, "export", INSTRUCTORS, "manage"),
    page(CLASS + "export/<str:export>", manage.exported, "exported", INSTRUCTORS),
    page(ONE, dashboard.student, "student", INSTRUCTORS),
    action(ONE + "extend/", manage.extend, "extend", INSTRUCTORS, "student"),
    action(ONE + "override/", manage.override, "override", INSTRUCTORS, "student"),
    action(ONE + "hold/", manage.hold, "hold", INSTRUCTORS, "student"),
    page("people/", people.people, "people", INSTRUCTORS),
    action("people/roster/", people.roster, "roster", INSTRUCTORS, "people"),
    action("people/links/", people.links, "links", INSTRUCTORS, "people"),
    action("people/students/<str:who>/link/", people.student_link, "student-link", INSTRUCTORS, "people"),
    action("people/staff/", people.add_staff, "add-staff", INSTRUCTORS, "people"),
    action("people/staff/<int:account>/link/", people.staff_link, "staff-link", INSTRUCTORS, "people"),
    action("people/staff/<int:account>/disable/", people.disable, "disable", INSTRUCTORS, "people"),
]
if apps.is_installed("grader.lms"):
    urlpatterns.append(path("", include("grader.lms.urls")))

handler400 = common.bad_request
handler403 = common.forbidden
handler404 = common.not_found
