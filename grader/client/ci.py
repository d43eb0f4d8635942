"""A pre-check's result for machines: JUnit, GitHub's summary and annotations, and Classroom 50."""

import json
import os
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from grader.client.report import UNDECIDED, Report, label_of_test
from grader.judge.results import Outcome, TestInfo, TestResult
from grader.reports.plain import details, heading, hint, reason
from grader.reports.saving import save
from grader.text import clip, printable

MAX_ANNOTATIONS = 10  # GitHub shows no more
MAX_SUMMARY = 200_000  # characters; GitHub drops a summary of more than 1 MiB
_IN_PROPERTY = "%\r\n:,"


def write_junit(report: Report, path: Path) -> None:
    from grader.reports.junit import junit_report

    save(path, junit_report(report.manifest.name, report.tests))


def _escaped(text: str, special: str = "%\r\n") -> str:
    """For a workflow command. The old form, `##[command]`, counts anywhere in a line."""
    return "".join(f"%{ord(c):02X}" if c in special else c for c in printable(text)).replace("##[", "## [")


def annotations(report: Report) -> Iterator[str]:
    def level(test: TestInfo, result: TestResult) -> str:
        return "warning" if report.is_bonus(test) or result.outcome in UNDECIDED else "error"

    for test, result in sorted(report.unpassed, key=lambda pair: level(*pair))[:MAX_ANNOTATIONS]:
        properties = {"title": heading(test, result)}
        # The student's process wrote the traceback, so only a file of theirs is believed.
        for file, line in re.findall(r'File "([^"\n]+)", line (\d{1,7})', result.traceback):
            if file in report.files:
                properties |= {"file": file, "line": line}
        listed = ",".join(f"{key}={_escaped(value, _IN_PROPERTY)}" for key, value in properties.items())
        message = _escaped(f"{clip(reason(result), 1000)}\n{hint(test, result)}".strip())
        yield f"::{level(test, result)} {listed}::{message}"


def _inline(text: str) -> str:
    return re.sub(r"[^\w ]|_", lambda found: f"&#{ord(found[0])};", " ".join(printable(text).split()))


def _fenced(text: str) -> str:
    """No run of backticks in the text is long enough to close the block."""
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
    return f"{fence}text\n{text}\n{fence}\n"


def summary(report: Report) -> str:
    parts = [f"## {_inline(report.spec.title)}\n", f"{_inline(report.verdict)}\n"]
    parts += ["| Question | Public tests |", "|---|---|"]
    parts += (f"| {_inline(row.label)} | {row.summary} |" for row in report.questions)
    parts.append("")
    if report.notices:
        parts.append(_fenced(clip(printable("\n".join(report.notices)), 10_000)))
    room = MAX_SUMMARY
    for test, result in report.unpassed:
        block = _fenced(clip(details(test, result, notes=False), 4000))
        parts.append(f"### {_inline(heading(test, result))}\n\n{block}")
        if (room := room - len(parts[-1])) < 0:
            parts.append("The rest is in the log.")
            break
    return "\n".join(parts) + "\n"


def on_github() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def inert(text: str) -> str:
    """Text to print that may hold a student's words. On GitHub, commands are off while it is on show."""
    token = os.urandom(16).hex()
    return f"::stop-commands::{token}\n{text}\n::{token}::" if on_github() else text


def publish_to_github(report: Report) -> None:
    for annotation in annotations(report):
        print(annotation)
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(path, "a", encoding="utf-8") as file:
            file.write(summary(report))


def write_classroom50(report: Report, path: Path) -> None:
    """A point for each public test outside the bonus. A test with no verdict must not read as a zero."""
    if any(result.outcome in UNDECIDED for _, result in report.required):
        print("No score was written, as some tests have no verdict. Tell your instructor.")
        return
    tests: list[dict[str, Any]] = []
    for test, result in (pair for row in report.questions for pair in row.tests):
        passed = result.outcome is Outcome.PASSED
        worth = 0 if report.is_bonus(test) else 1
        name = label_of_test(test)
        tests.append(
            {"test-name": name, "passed": passed, "score": worth if passed else 0, "max-score": worth}
        )
    setting = os.environ.get
    document = {
        "schema": "classroom50/result/v1",
        "classroom": setting("CLASSROOM", ""),
        "assignment": setting("ASSIGNMENT", report.manifest.name),
        "submission": setting("SUBMISSION_TAG", ""),
        "commit": setting("COMMIT_URL", ""),
        "release": setting("RELEASE_URL", ""),
        "review": setting("REVIEW_URL") or setting("COMMIT_URL", ""),
        "datetime": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "score": sum(test["score"] for test in tests),
        "max-score": sum(test["max-score"] for test in tests),
        "tests": tests,
    }
    save(path, json.dumps(document, indent=1).encode())
