"""JUnit XML that every CI system reads. This ships with the pre-check, so it imports nothing heavy.

junit-xml's faults are guarded here: it crashes on some characters, turns a failure with no message
into a pass, and writes a `disabled` count and unrounded times that Jenkins's schema refuses.
"""

from collections.abc import Iterable, Mapping
from xml.etree.ElementTree import Element, tostring

from junit_xml import TestCase, TestSuite

from grader.judge.results import Outcome, TestInfo, TestResult
from grader.reports.plain import details, reason
from grader.text import clip, printable


def _clean(text: str) -> str:
    """Also keeps GitLab and Jenkins from reading printed text as an order to attach a file."""
    return printable(text).replace("[[ATTACHMENT", "[ [ATTACHMENT")


def _case(suite: str, test: TestInfo, result: TestResult) -> TestCase:
    """A failure costs marks; an error is our fault; a skipped test awaits a person."""
    case = TestCase(
        _clean(f"{test.ordinal}. {test.title}"),  # the ordinal keeps names unique: GitLab drops repeats
        classname=_clean(f"{suite}.{test.question}"),
        elapsed_sec=result.cpu_seconds,
        stdout=_clean(result.output),
    )
    if result.outcome is not Outcome.PASSED:
        message, body = _clean(clip(reason(result), 500)), _clean(details(test, result, output=False))
        if result.outcome is Outcome.NEEDS_REVIEW:
            case.add_skipped_info(message, body)
        elif result.outcome is Outcome.NOT_GRADED:
            case.add_error_info(message, body, result.outcome.value)
        else:
            case.add_failure_info(message, body, result.outcome.value)
    return case


def junit_report(
    name: str, tests: Iterable[tuple[TestInfo, TestResult]], properties: Mapping[str, object] | None = None
) -> bytes:
    """One flat suite, in UTF-8. It holds all that it is given, so a student's copy needs `student_view`."""
    cases = [_case(name, test, result) for test, result in tests]
    values = {_clean(key): _clean(str(value)) for key, value in (properties or {}).items()}
    suite = TestSuite(_clean(name), cases, properties=values).build_xml_doc()
    del suite.attrib["disabled"]
    suite.set("time", f"{float(suite.get('time')):.3f}")
    root = Element(
        "testsuites", {key: suite.get(key) for key in ("name", "tests", "failures", "errors", "time")}
    )
    root.append(suite)
    # Encoding afterwards is twice as fast as asking ElementTree to.
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, "unicode")}\n'.encode()
