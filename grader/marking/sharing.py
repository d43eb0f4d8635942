"""Sharing questions and students out among markers, and how each marker is getting on."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from django.db.models import Avg, Count

from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.audit_log import Actor, change
from grader.gradebook.database import writing
from grader.marking.models import PileRow, QuestionMarker

SHARING = "markers of"  # how the log's entries for this begin


class MarkerProgress(NamedTuple):
    marker: str
    marked: int
    left: int  # of their share
    mean: float | None  # of the marks that they gave


def markers_of(record: AssignmentRecord) -> dict[str, tuple[str, ...]]:
    """By question, for those that are shared out."""
    markers: dict[str, tuple[str, ...]] = {}
    for row in QuestionMarker.objects.filter(assignment=record.name).order_by("marker"):
        markers[row.question] = (*markers.get(row.question, ()), row.marker)
    return markers


def share_out(record: AssignmentRecord, markers: Mapping[str, Collection[str]], actor: Actor) -> None:
    """Give each question these markers. Where they are new, what is still to mark is divided afresh."""
    with writing():
        before = markers_of(record)
        for question, chosen in markers.items():
            old, new = before.get(question, ()), tuple(sorted(set(chosen)))
            if set(old) == set(new):
                continue
            QuestionMarker.objects.filter(assignment=record.name, question=question).delete()
            for marker in new:
                QuestionMarker.objects.create(assignment_id=record.name, question=question, marker=marker)
            PileRow.objects.filter(assignment=record.name, question=question).update(marker="")
            change(record.name, actor, None, f"{SHARING} {question}", ", ".join(old), ", ".join(new)).save()
        deal(record)


def deal(record: AssignmentRecord) -> None:
    """Give work that is in nobody's share to whoever has least.

    Over questions that have the same markers, all of a student's work goes to one of them.
    """
    questions_of: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for question, markers in markers_of(record).items():
        questions_of[markers].append(question)
    for markers, questions in questions_of.items():
        rows = PileRow.objects.filter(assignment=record.name, question__in=questions, is_listed=True)
        dealt = list(rows.exclude(marker="").values_list("student", "marker"))
        marker_of, load = dict(dealt), Counter(marker for _, marker in dealt)
        new = list(rows.filter(marker="", is_open=True).order_by("handle"))
        for row in new:
            row.marker = marker_of.setdefault(row.student_id, min(markers, key=load.__getitem__))
            load[row.marker] += 1
        PileRow.objects.bulk_update(new, ["marker"], batch_size=200)


def progress_of(record: AssignmentRecord) -> dict[str, list[MarkerProgress]]:
    """By question: everyone who has marked some of it, or has a share of it."""
    rows = PileRow.objects.filter(assignment=record.name, is_listed=True)
    done = rows.exclude(marks=None).values_list("question", "marked_by").annotate(Count("id"), Avg("marks"))
    marked = {(question, marker): (count, mean) for question, marker, count, mean in done}
    left = Counter(rows.filter(is_open=True).exclude(marker="").values_list("question", "marker"))
    sharers = {(question, marker) for question, markers in markers_of(record).items() for marker in markers}
    progress = defaultdict(list)
    for question, marker in sorted(marked.keys() | sharers):
        count, mean = marked.get((question, marker), (0, None))
        progress[question].append(MarkerProgress(marker, count, left[question, marker], mean))
    return dict(progress)
