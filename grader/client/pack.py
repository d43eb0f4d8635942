"""Pack a student's own files to hand in."""

from pathlib import Path

from grader.client.manifest import read_kit
from grader.client.work import file_notices, read_own
from grader.client.zips import zipped
from grader.errors import FairmarkError
from grader.intake.matching import arrange
from grader.intake.missing_answers import answer_notices, missing_answers
from grader.reports.saving import save
from grader.text import printable


def pack(folder: Path, out: Path | None = None) -> int:
    """Returns the exit code. The zip is written even if something is missing: part beats none."""
    manifest, assignment = read_kit(folder)
    out = out or folder / manifest.packed
    if out.suffix.lower() != ".zip":
        raise FairmarkError(f"{out} must end in .zip, so that none of your files is overwritten.")
    work = read_own(folder, manifest)
    save(out, zipped(work.files))
    layout, answers = arrange(assignment, work), missing_answers(assignment.spec, work)
    is_whole = not (layout.missing or layout.doubts or work.refused) and all(answers.values())
    lines = [
        f"Packed into {out}:",
        *(f"  {path}" for path in work.files),
        *file_notices(manifest, work, layout),
        *answer_notices(answers),
        "Hand in that file." if is_whole else "Something is missing. Add it, and pack again.",
    ]
    print(printable("\n".join(lines)))
    return 0 if is_whole else 1
