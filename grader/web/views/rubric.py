"""The page on which a question's rubrics are changed."""

from decimal import Decimal

from django.http import HttpResponse

from grader.course.question import Question
from grader.errors import FairmarkError
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.database import writing
from grader.marking import rubric_changes
from grader.marking.rubrics import rubrics_of
from grader.reports.wording import plural
from grader.web.mark_form import read_line_value
from grader.web.service import Request
from grader.web.views.common import actor, confirm, is_confirmed, show_assignment


def rubric(request: Request, record: AssignmentRecord, question: Question) -> str | HttpResponse:
    if request.method == "POST":
        with writing():
            return _change(request, record, question)
    rubrics = [(each, rubric_changes.uses(record, each.part)) for each in rubrics_of(record, question)]
    return show_assignment(request, "rubric", record, question=question, rubrics=rubrics)


def _change(request: Request, record: AssignmentRecord, question: Question) -> str | HttpResponse:
    """What to say, or a page that asks first."""
    sent, who = request.POST, actor(request, "changing the rubric")
    chosen = next((each for each in rubrics_of(record, question) if each.part == sent.get("part")), None)
    if chosen is None:
        raise FairmarkError("This question has no such part. Nothing was changed.")
    if "start" in sent:
        return _reached(rubric_changes.set_start(record, question, chosen.part, sent["start"] == "full", who))
    words, value = sent.get("words", ""), read_line_value(sent.get("value", ""))
    if "line" not in sent:
        rubric_changes.add_line(record, question, chosen.part, words, value, who)
        return "Added the line."
    line = next((each for each in chosen.lines if str(each.id) == sent["line"]), None)
    if line is None or str(line) != sent.get("was"):
        raise FairmarkError("Someone has just changed that line, so yours was not saved. Here it is now.")
    if "remove" in sent:
        if (count := rubric_changes.uses(record, chosen.part)[line.id]) and not is_confirmed(request):
            effects = [
                f"It comes off {plural(count, 'mark')}.",
                "A mark that had nothing else needs a marker again.",
            ]
            return confirm(request, f"Remove “{line.words}”?", effects, "Remove the line")
        return _reached(rubric_changes.remove_line(record, question, line, who))
    if (words, value) == (line.words, Decimal(line.value)):
        return "That line is as it was."
    return _reached(rubric_changes.edit_line(record, question, line, words, value, who))


def _reached(count: int) -> str:
    if count:
        return f"Changed the rubric, and the {plural(count, 'mark')} made from it."
    return "Changed the rubric."
