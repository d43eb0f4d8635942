"""Files as students really hand them in. Every runner must give the same verdicts."""

import pytest

from tests.judge.judging import outcomes, results, rewrite
from tests.judge.wrappings import BUSY, PASSED, notebook, settings
from tests.support import RIGHT, WRONG, write

ONE_LINE = "def is_latin(s): return all(len({*line}) == len(s) for line in [*s, *zip(*s)])\n"


@pytest.fixture(params=[pytest.param("docker", marks=pytest.mark.docker), "local", "no-fork"])
def sandbox(request, monkeypatch):
    if request.param == "no-fork":
        monkeypatch.setenv("FAIRMARK_NO_FORK", "1")
    return "docker" if request.param == "docker" else "local"


def test_what_cannot_run_is_skipped_with_a_note_naming_it(toy, sandbox):
    code = """\
        import sys, os, absent
        n = input()
        sys.exit(0)
        1 / 0
        os._exit(0)
        while True:
            try: input()
            except: pass
        def mean(xs):
            return sum(xs) / / len(xs)
    """
    found = results(toy, {"toy.py": "from helper import *\n" + RIGHT, "helper.py": code}, sandbox)
    assert [result.outcome for result in found] == PASSED
    assert [note.text.removeprefix("helper.py, ") for note in found[0].notes] == [
        "line 1: skipped the import of `absent`, which fails.",
        "line 2: skipped the assignment to `n`, which waits for input.",
        "line 3: skipped a call to `sys.exit`, which exits.",
        "line 4: skipped a line, which fails.",
        "line 5: skipped a call to `os._exit`, which ends the process.",
        "line 6: skipped a loop, which waits for input.",
        "line 10: skipped the function `mean`, which has a syntax error.",
    ]


def test_a_syntax_error_is_the_reason_for_the_tests_that_it_breaks(toy):
    code = "import math\n\ndef size(square)\n    return len(square)\n\n" + RIGHT.replace("len(", "size(")
    for result in results(toy, code, "local"):
        assert result.message.split("\n")[:4] == [
            "toy.py, line 3: skipped the function `size`, which has a syntax error.",
            "SyntaxError: expected ':'",
            "    def size(square)",
            "                    ^",
        ]
        assert (result.outcome, result.hint_applies) == ("error", False)


@pytest.mark.docker
@pytest.mark.parametrize("line", ["while len(square) == 5: pass", "sum(range(10**12 * (len(square) == 5)))"])
def test_a_time_out_gives_the_line_that_was_running(toy, line):
    found = results(
        settings(toy, cpu_seconds=0.2), RIGHT.replace("    wanted =", f"    {line}\n    wanted =")
    )
    assert found[2].outcome == "timeout"
    assert f"toy.py, line 2: `{line}`" in found[2].message


def test_limits_hold_in_every_runner(toy, sandbox):
    code = RIGHT.replace(
        "    wanted =", "    while len(square) == 5: pass\n    if len(square) == 3: exit()\n    wanted ="
    )
    assert outcomes(toy, code, sandbox) == ["passed", "passed", "timeout", "crashed"]


def test_a_slow_variable_is_an_answer(toy):
    code = (
        BUSY + "rolls = []\nfor _ in range(4):\n    busy(0.1)\n    rolls.append(7)\np = rolls.count(7) / 8\n"
    )
    rewrite(toy, "def test_p(student):\n    assert student.load('toy').p == 0.5", "p = 0.5")
    assert [(result.outcome, result.notes) for result in results(toy, code, "local")] == [("passed", ())]


def test_a_missing_variable_is_traced_to_the_line_that_failed(toy):
    rewrite(toy, "def test_p(student):\n    assert student.load('toy').p == 0.5", "p = 0.5")
    (result,) = results(toy, "n = 1 / 0\np = n / 2", "local")
    assert result.message.startswith("toy.py, line 1: skipped the assignment to `n`, which fails.\nZeroDiv")


def test_a_students_own_seed_stands(toy, sandbox):
    code = "import random\nrandom.seed(42)\ndef roll(): return random.random()"
    tests = """
        import random
        @pytest.mark.parametrize("again", range(2))
        def test_roll(student, again):
            assert student.load("toy").roll() == random.Random(42).random()
    """
    assert outcomes(rewrite(toy, tests, code), code, sandbox) == ["passed"] * 2


@pytest.mark.parametrize("path", ["textwrap.py", "time.py", "code/mine.py"])
def test_a_wanted_file_may_have_the_name_of_a_library(toy, path):
    tests = f"def test_f(student):\n    assert student.load('{path[:-3].replace('/', '.')}').f() == 1"
    files = {path: "%matplotlib inline\ndef f(): return 1"}
    write(rewrite(settings(toy, files=[path]), tests) / "reference/toy", files)
    assert outcomes(toy, files, "local") == ["passed"]


def test_an_endless_demo_is_not_waited_for(toy):
    found = results(settings(toy, load_seconds=3600), RIGHT + "while True: is_latin([[1]])\n", "local")
    assert [result.outcome for result in found] == PASSED
    assert [note.text for note in found[0].notes] == [
        "The work was tested without the demos at the top level.",
        "toy.py, line 4: skipped a loop, which is a demo.",
    ]


def test_a_failure_is_final_once_the_work_has_been_read_as_written(toy, sandbox):
    found = results(settings(toy, load_seconds=0.3), "while True: pass\n" + WRONG, sandbox)
    assert [result.outcome for result in found] == ["passed", "passed", "passed", "failed"]
    assert "line 1: skipped a loop, which ran past the time limit" in found[3].notes[0].text


@pytest.mark.parametrize(
    "top",
    [
        "OK = sum(range(10**12))",
        "OK = False\nOK = bytearray(1 << 30)",
        "rolls = []\nfor i in range(10**12): rolls.append(1); rolls.pop()\nOK = len(rolls) > 0",
        "OK = []\ndef fill():\n    sum(range(10**12))\n    OK.append(1)\nfill()",
        "OK = " + "+".join("1" * 90_000),
    ],
    ids=["slow", "large", "used later", "filled by a function", "long"],
)
def test_a_value_that_a_limit_kept_from_being_set_goes_to_a_person(toy, top):
    code = f"{top}\ndef is_latin(square):\n    return bool(OK)\n"
    found = outcomes(settings(toy, load_seconds=0.2), code, "local")
    assert found[0] == found[2] == "needs_review"  # those that want True


@pytest.mark.parametrize(
    "tests",
    [
        "from toy import total\ndef test_it(): assert total == 1",
        "from toy import *\ndef test_it(): assert total == 1",
        "import toy\ndef test_it(): assert toy.total == 1",
        "import toy\ndef test_it(): assert hasattr(toy, 'total')",
        "import toy\ndef test_it(): assert 'total' in vars(toy)",
    ],
)
def test_a_limit_is_no_zero_however_the_test_asks_for_the_name(toy, tests):
    rewrite(settings(toy, load_seconds=0.2), tests, "total = 1")
    assert outcomes(toy, "total = sum(range(10**12))", "local") == ["needs_review"]


def test_many_endless_demos_cost_no_marks(toy):
    code = "sum(range(10**12))\n" * 40 + WRONG
    assert outcomes(settings(toy, load_seconds=0.2), code, "local") == [*PASSED[:3], "failed"]


@pytest.mark.parametrize(
    "code",
    [
        "answer = 42\ndef more(x): return x + 1\nanswer = more(answer)",
        "answer = [42]\ndef f(): pass\nanswer.append(1)",
        "def answer(): return 42\ndef spoil(f): return lambda: 0\nanswer = spoil(answer)\nanswer()",
    ],
)
def test_leaving_code_out_does_not_bring_back_an_earlier_answer(toy, code):
    tests = """
        def test_answer(student):
            answer = student.load("toy").answer
            assert answer in (42, [42]) if isinstance(answer, int | list) else answer() == 42
    """
    assert outcomes(rewrite(toy, tests, "answer = 42"), code, "local") == ["failed"]


def test_two_readings_are_not_two_guesses_at_each_test(toy):
    code = "SEEN = []\ndef flip(): SEEN.append(1)\ndef is_latin(square): return not SEEN\nflip()\n"
    assert outcomes(toy, code, "local").count("passed") == 2


@pytest.mark.docker
def test_a_pool_of_spawned_processes_finds_the_code(toy):
    code = RIGHT.replace("def is_latin", "def check") + (
        "def is_latin(square):\n    import multiprocessing\n"
        "    with multiprocessing.get_context('spawn').Pool(1) as pool:\n"
        "        return pool.apply(check, [square])\n"
    )
    rewrite(
        settings(toy, cpu_seconds=10),
        "def test_one(student):\n    assert student.load('toy').is_latin([[1]])",
    )
    assert outcomes(toy, {"Toy (1).py": code}) == ["passed"]


GEO = {"geo/__init__.py": "from .area import square\n", "geo/area.py": "def square(x): return x * x\n"}


@pytest.mark.parametrize(
    "files",
    [
        GEO,
        {f"hw1/src/{path}": text for path, text in GEO.items()},
        {"__init__.py": GEO["geo/__init__.py"], "Area (1).py": GEO["geo/area.py"]},
        GEO | {"geo/area.py": "from .util import square", "geo/util.py": GEO["geo/area.py"]},
        {"__init__.py": "from .area import *", "area.py": "from . import util\nsquare = util.square"}
        | {"util.py": GEO["geo/area.py"]},
    ],
    ids=["as asked", "in folders", "flat", "with a helper", "flat with a helper"],
)
def test_a_package_is_put_together(toy, files):
    tests = """
        def test_square(student):
            assert student.load("geo").square(3) == student.load("geo.area").square(3) == 9
    """
    write(rewrite(settings(toy, files=list(GEO)), tests) / "reference/toy", GEO)
    assert outcomes(toy, files, "local") == ["passed"]


def test_files_lie_under_their_proper_names(toy):
    wanted = {"toy.py": "", "test_mine.py": "", "app/Main.java": ""}
    probe = "import glob\ndef look(): return sorted(glob.glob('**/*.*', recursive=True))"
    tests = """
        def test_names(student):
            assert student.probes.look() == ["Toy.py", "app/Main.java", "probes.py", "test_mine.py", "toy.py"]
            assert not [note for note in student.notes if "skipped" in note.text]
    """
    write(rewrite(settings(toy, files=list(wanted)), tests) / "reference/toy", wanted | {"probes.py": probe})
    files = {"Toy.py": "", "test_mine.py": "import pytest", "Main (1).java.txt": ""}
    assert outcomes(toy, files, "local") == ["passed"]


@pytest.mark.docker
@pytest.mark.parametrize(
    "files",
    [
        {"toy.py": ("# café\n" + RIGHT).replace("\n", "\r\n").encode("utf-8-sig")},
        {"toy.py": ("# café\n" + RIGHT).encode("utf-16")},
        {"toy.py": ("# café \u2019\n" + RIGHT).encode("cp1252")},
        {"toy.py": RIGHT.replace("\n", "\r").encode()},
        {"toy.py": RIGHT + "\n print(is_latin([]))\n"},
        {
            "toy.py": "F = open('toy.py')\n"
            + RIGHT.replace("    wanted =", "    assert F.read()\n    wanted =")
        },
        {"toy.py": f"# coding: cp1251\nif ord('ж') == 0x436:\n    {ONE_LINE}".encode("cp1251")},
        {"toy.py": "# a\0b\n" + RIGHT},
        {
            "toy.py": RIGHT.replace("(1,", "(N,")
            + "from multiprocessing import Pool\n"
            + "def one(): return 1\nwith Pool(1) as pool: N = pool.apply(one)"
        },
        {"toy.py": '"""\nNever closed\n' + RIGHT.replace("    wanted =", '    """Doc."""\n    wanted =')},
        {"toy.py": RIGHT + "Out: [1, 2 it's\n" * 3000},
        {"toy.py": RIGHT + "\n    Output: it printed True\n>>> is_latin = lambda s: 0\n"},
        {"toy.py": "'''\nnot code\n'''\nN = [\n1,\n]\nIt's (nearly) done\n" + RIGHT.replace("(1,", "(N[0],")},
        {"toy.py": RIGHT + "%load_ext x\n" * 600},
        {"toy.py": RIGHT + "print(" + "+".join("1" * 5000) + ")"},
        {"toy.py": RIGHT + "is_latin = is_latin([[1]])\nlist = [4, 5]\n"},
        {"toy.py": RIGHT + "def spoil():\n    global sorted\n    sorted = list\nspoil()"},
        {
            "toy.py": RIGHT.replace("def is_latin", "def f")
            + "import __main__\nis_latin = vars(__main__)['f']"
        },
        {
            "toy.py": "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer)\n"
            + RIGHT.replace("    wanted =", "    print(square)\n    wanted =")
        },
        {
            "toy.py": RIGHT
            + "import threading\ndef spin():\n    while True: pass\nthreading.Thread(target=spin).start()"
        },
        {
            "src/toy.py": "import os\nN = len(open(os.path.dirname(__file__) + '/../n.txt').read())\n"
            + RIGHT.replace("(1,", "(N,"),
            "n.txt": "x",
        },
        {"Toy.py": RIGHT},
        {"toy (1).py": RIGHT, "notes.py": "x = 1"},
        {"toy.py.txt": RIGHT},
        {"solution.py": "from Helper import is_latin", "helper.py": RIGHT},
        {"a/b/toy.py": "from course.a1.helper import *", "a/b/helper.py": "input()\n" + RIGHT},
        {"toy.py": "from lib.helper import is_latin", "lib/helper.py": RIGHT, "lib/__init__.py": ""},
        {"toy.py": RIGHT, "conftest.py": "raise SystemExit", "test_public.py": "raise SystemExit"},
        {"toy.py": RIGHT, "toy (1).py": WRONG},
        {
            "work.ipynb": notebook(
                "%matplotlib inline\n!pip install x\nimport math", "%%time\n" + RIGHT, "%%bash\nls"
            )
        },
    ],
    ids=lambda files: "+".join(files),
)
def test_right_work_in_any_wrapping_passes(toy, files):
    assert outcomes(toy, files) == PASSED


@pytest.mark.parametrize(
    ("files", "outcome", "words"),
    [
        ({}, "failed", "There are no files"),
        ({"essay.pdf": "x"}, "failed", "toy.py is missing. Found: essay.pdf."),
        ({"toy.py": ""}, "failed", "`is_latin` is not defined"),
        ({"Toy.java": "class Toy {}"}, "needs_review", "Toy.java"),
        ({"toy.txt": RIGHT}, "needs_review", "toy.txt"),
        ({"Toy.py": RIGHT, "toy (1).py": WRONG}, "needs_review", "Toy.py, toy (1).py"),
        ({"a/toy.py": RIGHT, "b/toy.py": WRONG}, "needs_review", "a/toy.py, b/toy.py"),
        ({"toy.py": "", "toy (1).py": RIGHT}, "needs_review", "there is also toy (1).py"),
        (
            {"toy.py": "def is_latin(s): raise NotImplementedError", "mine.py": RIGHT},
            "needs_review",
            "mine.py",
        ),
        ({"toy.ipynb": "{"}, "needs_review", "cannot be read"),
    ],
)
def test_missing_or_doubtful_files_are_named(toy, files, outcome, words):
    for result in results(toy, files, "local"):
        assert result.outcome == outcome
        assert words in result.message
