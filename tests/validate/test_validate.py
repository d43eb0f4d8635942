import pytest

from grader.course.assignment import Course
from grader.validate.samples import load_samples
from tests.support import fairmark, write

SAMPLES = """
- name: rows-only
  edits: [{file: toy.py, old: "(*square, *columns)", new: square}]
  expect: {q1: 15}
  hint: columns
- name: untidy
  edits: [{file: toy.py, append: "input()"}]
  rename: {toy.py: Toy.py}
"""


def validate(course, *args):
    return fairmark("validate", "--course", course, "--sandbox", "local", "--jobs", "2", *args)


def test_a_sound_assignment_passes(toy):
    done = validate(write(toy, {"tests_hidden/toy/samples.yaml": SAMPLES}))
    assert done.returncode == 0, done.stdout + done.stderr
    assert "ok    rows-only: q1 15" in done.stdout


@pytest.mark.parametrize(
    ("test", "words"),
    [
        ("student.load('toy')", "skeleton\n        q1 got 4 with seed 1, where 0 is expected"),
        ("assert student.load('toy').is_latin([[1]]) and seed % 2", "reference\n        q1 got 16 with seed"),
    ],
)
def test_free_marks_and_luck_are_found(toy, test, words):
    text = f"import pytest\n@pytest.mark.question('q1')\ndef test_more(student, seed):\n    {test}\n"
    done = validate(write(toy, {"tests_hidden/toy/test_more.py": text}), "--seeds", "6")
    assert done.returncode == 1
    assert words in done.stdout


def test_a_thin_margin_is_found(toy):
    reference = toy / "reference/toy/toy.py"
    spin = "import time\n    while len(square) == 3 and time.process_time() < 0.6: pass\n    numbers ="
    reference.write_text(reference.read_text().replace("numbers =", spin))
    done = validate(toy, "--seeds", "1")
    assert done.returncode == 1
    assert "A slower right answer could fail" in done.stdout


def test_survivors_are_shown_until_they_are_excused(toy):
    done = validate(toy, "--mutants", "--seeds", "1")
    assert done.returncode == 1
    assert "6 of 7 caught" in done.stdout
    assert "+ columns = zip(*square, strict=False)" in done.stdout
    excuse = """
        - file: toy.py
          old: columns = zip(*square, strict=True)
          new: columns = zip(*square, strict=False)
          reason: Every row has the same length.
    """
    assert validate(write(toy, {"tests_hidden/toy/mutants.yaml": excuse}), "--mutants").returncode == 0


def test_a_sample_that_no_longer_fits_the_reference_is_named(toy):
    done = validate(write(toy, {"tests_hidden/toy/samples.yaml": SAMPLES.replace("*columns", "*cols")}))
    assert done.returncode == 2
    assert "rows-only: '(*square, *cols)' must occur once in toy.py" in done.stderr


def test_skipped_tests_and_those_in_the_sandbox_are_listed(toy):
    more = """
        import inspect, pytest, toy
        @pytest.mark.skip("Next year.")
        def test_later(): pass
        @pytest.mark.limits(cpu_seconds=60)
        def test_source(): assert "zip" in inspect.getsource(toy.is_latin)
    """
    settings = write(toy, {"tests_hidden/toy/test_more.py": more}) / "reference/toy/assignment.yaml"
    done = validate(toy, "--seeds", "1")
    assert done.returncode == 1
    assert "test_source: needs_review here, but passed in plain pytest" in done.stdout
    settings.write_text(f"{settings.read_text()}in_sandbox: ['*::test_source']\n")
    done = validate(toy, "--seeds", "1")
    assert done.returncode == 0, done.stdout
    assert "no marks:\n        hidden/test_more.py::test_later: Skipped: Next year." in done.stdout
    assert "forge their results:\n        hidden/test_more.py::test_source" in done.stdout
    assert "test_source: 60 s, where" in done.stdout


def test_a_pass_that_plain_pytest_would_not_give_is_found(toy):
    more = "import gc, toy\ndef test_gc():\n    assert toy.is_latin([[1]])\n    assert gc.isenabled()"
    edit = "{file: toy.py, old: 'numbers =', new: 'import gc; gc.disable(); numbers ='}"
    sample = f"- {{name: no-gc, edits: [{edit}]}}"
    write(toy, {"tests_hidden/toy/test_more.py": more, "tests_hidden/toy/samples.yaml": sample})
    done = validate(toy, "--seeds", "1")
    assert done.returncode == 1
    assert "test_gc: passed here, but failed in plain pytest" in done.stdout


def test_a_sample_can_append_to_any_file(toy):
    edits = "[{file: why.txt, append: 'It is fast.'}, {file: why.txt, old: slow, new: small}]"
    files = {
        "reference/toy/why.txt": b"It is slow.",
        "tests_hidden/toy/samples.yaml": f"- {{name: a, edits: {edits}}}",
    }
    course = Course(write(toy, files))
    [sample] = load_samples(course, course.assignment("toy"))
    assert sample.work.files["why.txt"] == b"It is small.\nIt is fast.\n"


def test_a_test_that_did_not_run_is_not_compared_with_plain_pytest(toy):
    more = """
        import pytest, toy
        def test_first(student):
            assert toy.is_latin([[1]])
            if hasattr(toy, "ODD"): student.review("It is odd.")
        @pytest.mark.needs("test_first")
        def test_second(): assert toy.is_latin([[1]])
    """
    sample = "- {name: odd, edits: [{file: toy.py, append: 'ODD = 1'}], expect: {q1: review}}"
    write(toy, {"tests_hidden/toy/test_more.py": more, "tests_hidden/toy/samples.yaml": sample})
    done = validate(toy, "--seeds", "1")
    assert done.returncode == 0, done.stdout
    assert "test_second" not in done.stdout
