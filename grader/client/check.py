"""The `check` command: run the pre-check, and give its result to people and to machines."""

from pathlib import Path

from grader.client import ci, display
from grader.client.precheck import precheck


def check(
    handout: Path,
    folder: Path,
    question: str | None = None,
    junit: Path | None = None,
    classroom50: Path | None = None,
) -> int:
    """Run the handout's public tests on the work in a folder. Returns the exit code."""
    report = precheck(handout, folder, question)
    print(ci.inert(display.text(report)))
    if ci.on_github():
        ci.publish_to_github(report)
    if junit:
        ci.write_junit(report, junit)
    if classroom50:
        ci.write_classroom50(report, classroom50)
    return report.exit_code
