"""The markers' URLs, and who may reach them."""

from grader.web.access import INSTRUCTORS, STAFF, action, page
from grader.web.views import alike_work, marker, marking_progress, rubric

FORM = ("GET", "POST")
QUESTION = "marking/<str:name>/<str:question>/"

urlpatterns = [
    page("marking/<str:name>/", marking_progress.overview, "marking", STAFF),
    action("class/<str:name>/share-out/", marking_progress.share, "share-out", INSTRUCTORS, "marking"),
    page(QUESTION, marking_progress.students, "pile", STAFF),
    page(QUESTION + "rubric/", rubric.rubric, "rubric", STAFF, FORM),
    page(QUESTION + "alike/", alike_work.groups, "alike", STAFF),
    page(QUESTION + "alike/comment/", alike_work.comment, "comment-on-all", STAFF, ("POST",)),
    page(QUESTION + "next/", marker.next_unmarked, "next-unmarked", STAFF),
    page(QUESTION + "<str:handle>/", marker.mark, "mark", STAFF, FORM),
    page("marking/<str:name>/<str:handle>/files/<str:digest>", marker.file, "marked-file", STAFF),
]
