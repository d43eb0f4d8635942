"""The markers' URLs, and who may reach them."""

from grader.web.access import STAFF, page
from grader.web.views import marker

FORM = ("GET", "POST")
QUESTION = "marking/<str:name>/<str:question>/"

urlpatterns = [
    page("marking/<str:name>/", marker.overview, "marking", STAFF),
    page(QUESTION, marker.students, "pile", STAFF),
    page(QUESTION + "next/", marker.next_unmarked, "next-unmarked", STAFF),
    page(QUESTION + "<str:handle>/", marker.mark, "mark", STAFF, FORM),
    page("marking/<str:name>/<str:handle>/files/<str:digest>", marker.file, "marked-file", STAFF),
]
