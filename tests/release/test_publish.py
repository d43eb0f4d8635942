from zipfile import ZipFile

import pytest

from grader.client.zips import zipped
from grader.errors import FairmarkError
from grader.files import write_folder
from grader.release.publish import prepare, write
from grader.release.skeletons import drift
from tests.release import starter
from tests.support import fairmark


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_handout_holds_what_students_need_and_no_more(released):
    assert {path for path in released if not path.startswith(".precheck/")} == {
        *("README.md", "median.py", "util.py", "data/numbers.txt", "test_public.py", "test_bonus.py"),
        *(
            "check.py",
            "pytest.ini",
            ".gitignore",
            ".gitlab-ci.yml",
            ".github/workflows/check.yml",
        ),
    }
    everything = b"".join(released.values()).decode()
    for secret in ("divmod(len(ordered)", "test_random_lists", "sorting dominates", "BEGIN SOLUTION"):
        assert secret not in everything


def test_a_release_is_the_same_byte_for_byte_wherever_it_is_made(course, released, tmp_path):
    done = fairmark("release", "median", "--out", tmp_path / "a.zip", "--course", course.root)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "a.zip").read_bytes() == zipped(released, "median/")
    assert ZipFile(tmp_path / "a.zip").read("median/median.py").endswith(b"raise NotImplementedError\n")


def test_a_refused_release_writes_nothing(course, tmp_path):
    edit(course.root / "reference/median/median.py", "END SOLUTION", "END SOLUTON")
    done = fairmark("release", "median", "--out", tmp_path / "out", "--course", course.root)
    assert done.returncode == 2
    assert "reference/median/median.py, line 9" in done.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("path", "content", "message"),
    [
        (
            "reference/median/handout.md",
            starter.SOLUTION.replace("#", ""),
            "README.md, line .*: solution text",
        ),
        (
            "data/median/old.zip",
            zipped({"a.py": starter.SOLUTION.encode()}),
            "data/old.zip/a.py is a copy of",
        ),
        ("reference/median/test_more.py", starter.HIDDEN, "is a copy of tests_hidden/median/test_median.py"),
        (
            "reference/median/median.py",
            starter.SOLUTION.replace("    # END", "    # SKELETON: return 4\n    # END"),
            "The skeleton already earns 2.5 of 10 in q1, as it passes .*test_odd_count",
        ),
        ("reference/median/test_public.py", starter.PUBLIC.replace("3.5", "3"), "test_even_count|q1.2"),
        ("reference/median/check_test.py", "import missing", "missing"),
        (
            "reference/median/test_more.py",
            "import docx",
            "test_more.py imports docx, which students would lack",
        ),
    ],
    ids=[
        "instructions",
        "archive",
        "hidden-test",
        "skeleton-earns",
        "wrong-test",
        "broken-test",
        "needs-a-package",
    ],
)
def test_what_must_not_go_out_is_refused(course, path, content, message):
    (course.root / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(FairmarkError, match=message):
        prepare(course, "median")


def test_releasing_again_replaces_an_untouched_release_only(course, released, handout):
    write(course, released, handout)
    (handout / "median.py").write_text(starter.SOLUTION)
    with pytest.raises(FairmarkError, match=r"not as released: median\.py"):
        write(course, released, handout)
    assert (handout / "median.py").read_text() == starter.SOLUTION


@pytest.mark.parametrize("place", [".", "reference/median", "data/median/out.zip", "course.yaml"])
def test_a_release_never_lands_on_the_course(course, released, place):
    with pytest.raises(FairmarkError):
        write(course, released, course.root / place)
    assert (course.root / "reference/median/median.py").read_text() == starter.SOLUTION
    assert not (course.root / "check.py").exists()


def test_a_hidden_file_would_go_out_too_and_is_refused(course, released, tmp_path):
    (tmp_path / "out/.git").mkdir(parents=True)
    (tmp_path / "out/.solution.py").write_text(starter.SOLUTION)
    with pytest.raises(FairmarkError, match=r"not as released: \.solution\.py"):
        write(course, released, tmp_path / "out")


def test_drift_is_reported_and_put_right(course):
    edit(course.root / "reference/median/median.py", "The middle", "The centre")
    (course.root / "skeletons/median/stale.py").write_text("")
    found = fairmark("skeletons", "--check", cwd=course.root)
    assert (found.returncode, found.stdout.count("Out of date")) == (1, 2)
    assert fairmark("skeletons", cwd=course.root).returncode == 0
    assert not drift(course)


def test_a_line_of_the_solution_can_be_given_as_a_hint(course):
    line = "return ordered[middle] if is_odd else (ordered[middle - 1] + ordered[middle]) / 2"
    (course.root / "reference/median/handout.md").write_text(f"End with `{line}`.")
    with pytest.raises(FairmarkError, match=r"(?s)median\.py, line 8.*`# NOT SECRET`"):
        prepare(course, "median")
    edit(course.root / "reference/median/median.py", line, f"{line}  # NOT SECRET")
    assert line.encode() in prepare(course, "median")["README.md"]
    (course.root / "reference/median/handout.md").write_text(starter.SOLUTION.replace("#", ""))
    with pytest.raises(FairmarkError, match="solution text"):
        prepare(course, "median")


def test_pictures_that_the_handout_shows_go_with_it_and_no_others(course):
    pictures = ("img/a plot.png", "b.JPG", "answer.png", "unused.png", "why.txt")
    text = '![A](./img/a%20plot.png) <img src="b.JPG"> [why](why.txt)\n\n<!-- ![](answer.png) -->\n'
    write_folder(
        course.root / "reference/median",
        {"handout.md": text.encode()} | {name: f"\x89PNG {name * 9}".encode() for name in pictures},
    )
    assert prepare(course, "median").keys() & set(pictures) == {"img/a plot.png", "b.JPG"}
