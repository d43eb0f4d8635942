"""What a student's token can do: hand work in, and read its public results."""

from collections.abc import Iterator
from textwrap import indent

from django.http import JsonResponse

from grader.gradebook.assignment_record import AssignmentRecord
from grader.judge.results import Outcome
from grader.reports.junit import junit_report
from grader.reports.pages import loader_notes
from grader.reports.plain import describe, heading
from grader.reports.wording import duration
from grader.text import listed
from grader.web.handin import UNCHANGED, Earlier, LacksFiles, hand_in
from grader.web.receipts import Receipt
from grader.web.rendering import stamp
from grader.web.service import Request
from grader.web.upload_limits import Refused
from grader.web.views.common import me
from grader.web.views.student import own_receipt


def _answer(request: Request, receipt: Receipt, status: int = 200, **more: object) -> JsonResponse:
    attempt = receipt.attempt
    values = {
        "receipt": attempt.pk,
        "received": receipt.received.isoformat(),
        "hash": attempt.work,
        "files": attempt.files,
        "url": request.service.link("receipt", attempt.pk),
    }
    return JsonResponse(values | more, status=status)


def submit(request: Request, record: AssignmentRecord) -> JsonResponse:
    upload = (request.GET.get("name") or "submission.zip", request.read())
    try:
        earlier = Earlier(request.GET.get("earlier", Earlier.WANTED))
    except ValueError:
        raise Refused(400, "`earlier` must be ask, keep or drop.") from None
    try:
        handed_in = hand_in(request.service, record, request.user, [upload], request.arrived, earlier)
    except LacksFiles as question:
        return JsonResponse({"error": str(question), "lacking": question.lacking}, status=question.status)
    attempt = handed_in.attempt
    found = Receipt(record, attempt, me(request))
    lines = [
        f"Handed in {record.name} for {request.user.name}." if handed_in.is_new else UNCHANGED,
        f"Receipt   {attempt.pk}, at {request.service.link('receipt', attempt.pk)}",
        f"Received  {stamp(found.received)}",
        f"Files     {', '.join(sorted(attempt.files))}",
    ]
    if handed_in.kept:
        lines.append(f"Kept      {listed(handed_in.kept)}, from your last attempt")
    if handed_in.dropped:
        lines.append(f"Left out  {listed(handed_in.dropped)}, which your last attempt had")
    lines += [f"Hash      {attempt.work}", *attempt.refused]
    return _answer(request, found, 201 if handed_in.is_new else 200, text="\n".join(lines), pause=found.pause)


def _report(receipt: Receipt) -> Iterator[str]:
    for test, result in receipt.tests:
        if result.outcome is not Outcome.PASSED:
            yield describe(test, result, notes=False) + "\n"
    notes = (f"{note.text} {note.detail}".strip() for note in loader_notes(receipt.public))
    if notices := [*receipt.missing, *receipt.public.notes, *notes]:
        yield "About your files:\n" + "".join(f"  - {indent(text, '    ').lstrip()}\n" for text in notices)
    if late_by := receipt.late_by:
        yield f"This attempt is late by {duration(late_by)}."
    passed, total = receipt.counts
    if not receipt.is_judged:
        yield "The tests have changed since this was graded. For new results, submit it again."
    elif total:
        yield f"{passed} of {total} public tests passed. This is not your mark."
    else:
        yield "There is no public test. This is not your mark."


def receipt(request: Request, attempt: int) -> JsonResponse:
    """Public results only, even after marks are published: a CI log may be open to others."""
    found = own_receipt(request, attempt)
    if found.is_waiting:
        so_far = [heading(test, result) for test, result in found.tests]
        return _answer(request, found, state="waiting", pause=found.pause, so_far=so_far)
    passed, total = found.counts
    has_passed = passed == total if total else not found.missing
    return _answer(
        request,
        found,
        state="graded" if found.is_judged else "not_graded",
        passed=found.is_judged and has_passed,
        report="\n".join(_report(found)),
        junit=junit_report(found.record.name, found.tests).decode(),
    )
