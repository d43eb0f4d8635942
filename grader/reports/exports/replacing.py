"""An export replaces only an earlier export, or the worksheet that it fills in."""

from pathlib import Path

from grader.own_files import EXPORT, check_replaceable, in_the_way, names_in_our_zip


def check_free(out: Path, feedback: Path, *, writes_feedback: bool, fills: Path | None) -> None:
    if writes_feedback and feedback.exists() and not is_feedback(feedback):
        raise in_the_way(feedback, "export")
    in_place = fills and out.exists() and out.samefile(fills)
    # A worksheet with no comments bears no sign of us but the zip beside it.
    if not (in_place or is_feedback(feedback)):
        check_replaceable(out, EXPORT, "export")


def is_feedback(path: Path) -> bool:
    names = names_in_our_zip(path)
    return names is not None and all(name.endswith("_file_/report.html") for name in names)
