"""Every URL, and who may reach it."""

from django.contrib.auth.views import LogoutView
from django.urls import include, path

from grader.web.access import ANYONE, FORM, INSTRUCTORS, MEMBERS, STAFF, STUDENTS, action, api, page
from grader.web.views import (
    account,
    alike_work,
    common,
    course_marks,
    dashboard,
    exports,
    groups,
    home,
    manage,
    marker,
    marking_progress,
    one_student,
    people,
    regrades,
    rubric,
    stages,
    student,
    submitting,
    token_api,
)

OWN = "assignments/<str:name>/"
CLASS = "class/<str:name>/"
ONE = CLASS + "students/<str:student>/"
QUESTION = "marking/<str:name>/<str:question>/"

urlpatterns = [
    page("static/<str:file>", common.asset, "asset", ANYONE),
    page("sign-in/", account.sign_in, "sign-in", ANYONE, FORM),
    page("forgotten/", account.forgotten, "forgotten", ANYONE, FORM),
    page("join/<str:secret>/", account.join, "join", ANYONE, FORM),
    # Everyone who has joined
    page("", home.home, "home", MEMBERS),
    page("sign-out/", LogoutView.as_view(), "sign-out", MEMBERS, ("POST",)),
    page("account/", account.account, "account", MEMBERS, FORM),
    page(OWN + "handout.zip", student.handout, "handout", MEMBERS),
    # Students
    page(OWN, student.assignment, "assignment", STUDENTS),
    action(OWN + "submit/", submitting.submit, "submit", STUDENTS, "assignment"),
    page(OWN + "earlier-files/", submitting.ask_about_earlier_files, "earlier-files", STUDENTS),
    action(OWN + "earlier-files/answer/", submitting.answer, "answer-earlier", STUDENTS, "assignment"),
    action(OWN + "group/invite/", groups.invite, "invite-partner", STUDENTS, "assignment"),
    action(OWN + "group/withdraw/", groups.withdraw, "withdraw-invitation", STUDENTS, "assignment"),
    action(OWN + "group/accept/", groups.accept, "accept-partner", STUDENTS, "assignment"),
    action(OWN + "group/decline/", groups.decline, "decline-partner", STUDENTS, "assignment"),
    action(OWN + "group/leave/", groups.leave, "leave-group", STUDENTS, "assignment"),
    action(OWN + "request/", regrades.ask, "ask-regrade", STUDENTS, "assignment"),
    page("receipts/<int:attempt>/", student.receipt, "receipt", STUDENTS),
    page("receipts/<int:attempt>/code/", student.code, "own-code", STUDENTS),
    page("receipts/<int:attempt>/files.zip", student.files, "files", (*STUDENTS, *INSTRUCTORS)),
    page("marks/", course_marks.own_marks, "own-marks", STUDENTS),
    action("account/tokens/", account.make_token, "make-token", STUDENTS, "account"),
    action("account/tokens/<int:token>/revoke/", account.revoke_token, "revoke-token", STUDENTS, "account"),
    api("api/assignments/<str:name>/submit", token_api.submit, "api-submit", "POST"),
    api("api/receipts/<int:attempt>", token_api.receipt, "api-receipt", "GET"),
    # Markers
    page("marking/<str:name>/", marking_progress.overview, "marking", STAFF),
    action("class/<str:name>/share-out/", marking_progress.share, "share-out", INSTRUCTORS, "marking"),
    page(QUESTION, marking_progress.students, "pile", STAFF),
    action(QUESTION + "rubric/", rubric.rubric, "rubric", STAFF, back="rubric", methods=FORM),
    page(QUESTION + "alike/", alike_work.groups, "alike", STAFF),
    action(QUESTION + "alike/comment/", alike_work.comment, "comment-on-all", STAFF, "alike"),
    page(QUESTION + "next/", marker.next_unmarked, "next-unmarked", STAFF),
    page(QUESTION + "<str:handle>/", marker.mark, "mark", STAFF, FORM),
    page("marking/<str:name>/<str:handle>/files/<str:digest>", marker.file, "marked-file", STAFF),
    page("requests/<str:name>/", regrades.queue, "requests", STAFF),
    action("requests/<str:name>/<int:number>/reply/", regrades.reply, "reply", STAFF, "requests"),
    # Instructors: one assignment
    page(CLASS, dashboard.dashboard, "dashboard", INSTRUCTORS),
    page(CLASS + "review/", dashboard.review, "review", INSTRUCTORS),
    page(CLASS + "moved/", dashboard.moved, "moved", INSTRUCTORS),
    page(CLASS + "log/", dashboard.log, "log", INSTRUCTORS),
    page(CLASS + "manage/", manage.manage, "manage", INSTRUCTORS),
    action(CLASS + "release/", stages.release, "release", INSTRUCTORS, "manage"),
    action(CLASS + "withdraw/", stages.withdraw, "withdraw", INSTRUCTORS, "manage"),
    action(CLASS + "set/<str:setting>/", stages.switch, "switch", INSTRUCTORS, "manage"),
    action(CLASS + "request-days/", regrades.set_window, "request-days", INSTRUCTORS, "manage"),
    action(CLASS + "upload/", manage.upload, "upload", INSTRUCTORS, "manage"),
    action(CLASS + "times/", manage.times, "times", INSTRUCTORS, "manage"),
    action(CLASS + "regrade/", manage.regrade, "regrade", INSTRUCTORS, "manage"),
    action(CLASS + "export/", exports.export, "export", INSTRUCTORS, "manage"),
    page(CLASS + "export/<str:export>", exports.exported, "exported", INSTRUCTORS),
    # Instructors: one student in it
    page(ONE, one_student.student, "student", INSTRUCTORS),
    action(ONE + "extend/", one_student.extend, "extend", INSTRUCTORS, "student"),
    action(ONE + "reopen/", stages.reopen_for, "reopen", INSTRUCTORS, "student"),
    action(ONE + "override/", one_student.override, "override", INSTRUCTORS, "student"),
    action(ONE + "adjust/", one_student.adjust, "adjust", INSTRUCTORS, "student"),
    action(ONE + "choose/", one_student.choose_attempt, "choose-attempt", INSTRUCTORS, "student"),
    action(ONE + "group/", one_student.set_group, "set-group", INSTRUCTORS, "student"),
    action(ONE + "hold/", one_student.hold, "hold", INSTRUCTORS, "student"),
    # Instructors: the course
    page("gradebook/", course_marks.gradebook, "gradebook", INSTRUCTORS),
    action("gradebook/export/", course_marks.export, "export-course", INSTRUCTORS, "gradebook"),
    page("people/", people.people, "people", INSTRUCTORS),
    action("people/roster/", people.roster, "roster", INSTRUCTORS, "people"),
    action("people/section/", people.section, "section", INSTRUCTORS, "people"),
    action("people/merge/", people.merge, "merge", INSTRUCTORS, "people"),
    action("people/links/", people.links, "links", INSTRUCTORS, "people"),
    action("people/invite/", people.invite_by_email, "invite-by-email", INSTRUCTORS, "people"),
    action("people/students/<str:who>/link/", people.student_link, "student-link", INSTRUCTORS, "people"),
    action("people/staff/", people.add_staff, "add-staff", INSTRUCTORS, "people"),
    action("people/staff/<int:account>/link/", people.staff_link, "staff-link", INSTRUCTORS, "people"),
    action("people/staff/<int:account>/disable/", people.disable, "disable", INSTRUCTORS, "people"),
    path("", include("grader.lms.urls")),
]

handler400 = common.bad_request
handler403 = common.forbidden
handler404 = common.not_found
