import json

import pytest

from grader.client.manifest import MANIFEST, fingerprint
from grader.client.update import apply, read_release
from grader.client.zips import zipped
from grader.errors import FairmarkError
from grader.files import read_folder
from tests.release import starter
from tests.support import fairmark


def corrected(released, changes, **fields):
    """The release with these files changed, or with None, removed."""
    files = {
        path: data for path, data in (released | changes).items() if data is not None and path != MANIFEST
    }
    manifest = json.loads(released[MANIFEST]) | fields
    manifest["files"] = {path: fingerprint(data) for path, data in files.items()}
    return files | {MANIFEST: json.dumps(manifest).encode()}


def test_a_corrected_test_reaches_a_student_and_their_work_stays(course, solved, python, tmp_path):
    (solved / "why.txt").write_text("mine")
    (course.root / "reference/median/test_public.py").write_text(starter.PUBLIC.replace("four", "FOUR"))
    assert fairmark("release", "median", "--out", tmp_path / "new.zip", cwd=course.root).returncode == 0
    done = python(solved, "check.py", "update", tmp_path / "new.zip")
    assert (done.returncode, done.stdout) == (0, "Updated test_public.py.\nThe pre-check is up to date.\n")
    assert (solved / "median.py").read_text() == starter.SOLUTION
    assert (solved / "why.txt").read_text() == "mine"
    assert python(solved, "check.py", "--junit", "junit.xml").returncode == 0
    assert "FOUR" in (solved / "junit.xml").read_text()


def test_staff_can_apply_it_to_a_students_folder(course, solved):
    (course.root / "data/median/numbers.txt").write_text("4 5 6\n")
    done = fairmark("release", "median", "--out", solved, "--update", cwd=course.root)
    assert "Updated data/numbers.txt." in done.stdout
    assert (solved / "median.py").read_text() == starter.SOLUTION


def test_only_untouched_files_are_replaced_or_removed(released, solved):
    (solved / "README.md").write_bytes(released["README.md"].replace(b"\n", b"\r\n"))
    (solved / "util.py").write_text("mine")
    (solved / "new.py").write_text("mine too")
    changes = {"median.py": b"2", "README.md": b"2", "new.py": b"2", "util.py": None, "test_bonus.py": None}
    apply(corrected(released, changes), solved)
    now = read_folder(solved)
    assert [now[path] for path in ("median.py.new", "README.md", "new.py.new")] == [b"2"] * 3
    assert [now[path] for path in ("util.py", "new.py")] == [b"mine", b"mine too"]
    assert now["median.py"].decode() == starter.SOLUTION
    assert "test_bonus.py" not in now
    assert apply(corrected(released, changes), solved) == ["The pre-check is up to date."]


def test_work_done_in_the_corrected_copy_survives_the_next_correction(released, solved):
    apply(corrected(released, {"median.py": b"2"}), solved)
    (solved / "median.py.new").write_text("half merged")
    apply(corrected(released, {"median.py": b"3"}), solved)
    assert {b"half merged", b"3"} <= set(read_folder(solved).values())


def test_a_renamed_answer_is_not_shadowed_by_a_new_skeleton(released, solved):
    (solved / "median.py").rename(solved / "Median (1).py")
    apply(corrected(released, {"median.py": b"2"}), solved)
    assert not (solved / "median.py").exists()


@pytest.mark.parametrize(
    ("changes", "fields", "message"),
    [({"../escaped": b"x"}, {}, "leads out of"), ({}, {"name": "mean"}, "this release is for mean")],
)
def test_the_wrong_release_changes_nothing(released, handout, changes, fields, message):
    before = read_folder(handout.parent)
    with pytest.raises(FairmarkError, match=message):
        apply(corrected(released, {"README.md": b"2", **changes}, **fields), handout)
    assert read_folder(handout.parent) == before


def test_a_damaged_or_used_release_is_refused(released, solved, tmp_path):
    (tmp_path / "cut.zip").write_bytes(zipped(released)[:5000])
    with pytest.raises(FairmarkError, match="not a whole handout"):
        read_release(tmp_path / "cut.zip")
    with pytest.raises(FairmarkError, match=r"median\.py has changed"):
        read_release(solved)
