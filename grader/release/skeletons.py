"""Keep a course's committed skeletons/ in step with its reference solutions."""

from grader.course.assignment import Course
from grader.course.skeleton import skeleton
from grader.files import read_folder, write_folder


def drift(course: Course, name: str | None = None) -> dict[str, bytes | None]:
    """What must change below skeletons/: a file's right content, or None for one that has no source."""
    wanted = {
        f"{each}/{path}": data
        for each in ([name] if name else course.names)
        for path, data in skeleton(course.assignment(each)).items()
    }
    present = {
        path: data.replace(b"\r\n", b"\n")  # as git may check it out on Windows
        for path, data in read_folder(course.root / "skeletons").items()
        if "/" in path and name in (None, path.partition("/")[0])
    }
    return {
        path: wanted.get(path) for path in sorted(wanted | present) if wanted.get(path) != present.get(path)
    }


def refresh(course: Course, changes: dict[str, bytes | None]) -> None:
    folder = course.root / "skeletons"
    for path, data in changes.items():
        if data is None:
            (folder / path).unlink()
        else:
            write_folder(folder, {path: data})
