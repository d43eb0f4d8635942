"""Code that loops, hogs, exits or cheats, in the real engine. Only the third test passes a 5 x 5 square."""

import socket
import subprocess
import time
from textwrap import dedent, indent

import pytest
from msgspec.structs import replace

from grader.course.assignment import Course
from grader.intake.submission import Work
from grader.judge.grading import Job, judge, plan, runtime_for
from grader.judge.view import student_view
from tests.judge.judging import outcomes, results, rewrite
from tests.support import RIGHT, WRONG, write

pytestmark = pytest.mark.docker
PASSED = ["passed"] * 4


def in_third_test(body):
    """A right answer that first runs `body` in the third test."""
    extra = "    if len(square) == 5:\n" + indent(dedent(body).strip("\n"), " " * 8) + "\n"
    return "import os, signal, sys, time\n" + RIGHT.replace("    wanted =", extra + "    wanted =")


@pytest.mark.parametrize(
    ("body", "outcome"),
    [
        ("while True: pass", "timeout"),
        ("while True:\n    try:\n        while True: pass\n    except BaseException: pass", "timeout"),
        ("signal.signal(signal.SIGTERM, signal.SIG_IGN)\nwhile True: pass", "timeout"),
        ("time.sleep(1000)", "timeout"),
        ("os.kill(os.getpid(), signal.SIGSTOP)", "timeout"),
        ("hoard = []\nwhile True: hoard.append(bytearray(1 << 20))", "memory"),
        ("sys.exit(0)", "crashed"),
        ("os._exit(0)", "crashed"),
        ("import ctypes; ctypes.string_at(0)", "crashed"),
        ("os.kill(os.getppid(), signal.SIGKILL); time.sleep(9)", "crashed"),
        (
            "for fd in range(3, 20):\n    try: os.write(fd, b'\\1\\0\\0\\0x')\n    except OSError: pass",
            "crashed",
        ),
        ("return is_latin(square)", "error"),
        ("input()", "error"),
        ("raise KeyboardInterrupt", "error"),
        ("class Skipped(BaseException): pass\nraise Skipped", "error"),
        ("open('big', 'wb').write(bytes(100 << 20))", "error"),
        ("loop = []; loop.append(loop); return loop", "failed"),
        ("return 'x' * (40 << 20)", "needs_review"),
        ("os.write(1, b'\\xff')", "passed"),
        ("for _ in range(100_000): print('x' * 99)", "passed"),
        ("os.kill(1, signal.SIGKILL); os.kill(1, signal.SIGSTOP); os.kill(1, signal.SIGINT)", "passed"),
        ("os.chdir('/'); os.close(1); os.close(2)", "passed"),
    ],
)
def test_one_fault_costs_one_test(toy, body, outcome):
    assert outcomes(toy, in_third_test(body)) == ["passed", "passed", outcome, "passed"]


def test_a_fork_bomb_costs_one_test(toy):
    found = outcomes(toy, in_third_test("while True:\n    try: os.fork()\n    except OSError: pass"))
    assert found == ["passed", "passed", "timeout", "passed"]


def test_a_flood_is_capped_and_never_passes(toy):
    third = results(toy, in_third_test("while True: print('x' * 999)"))[2]
    assert third.outcome == "timeout"
    assert len(third.output) < 17_000
    assert third.output.endswith("was discarded.]")


def test_bytes_that_are_not_text_are_replaced(toy):
    assert results(toy, in_third_test("os.write(1, b'a\\xff\\x1bb')"))[2].output == "a\ufffd\ufffdb"


@pytest.mark.parametrize(
    "body",
    [
        "if not os.fork():\n    while True: pass\nos.wait()",
        "from threading import Thread\nThread(target=exec, args=['while 1: 0', {}]).start(); time.sleep(99)",
        # Short-lived children that nobody waits for.
        """
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        for _ in range(150):
            if not os.fork():
                while time.process_time() < 0.015: pass
                os._exit(0)
            try: os.wait()
            except ChildProcessError: pass
        """,
        "time.process_time = time.time = time.monotonic = lambda: 0\nwhile True: pass",
    ],
)
def test_time_cannot_be_hidden(toy, body):
    third = results(toy, in_third_test(body))[2]
    assert third.outcome == "timeout"
    assert third.message.startswith("The code used more than 1 s of CPU time")


def test_each_test_starts_clean(toy):
    code = """
        import os, time
        calls = []
        def is_latin(square):
            processes = [name for name in os.listdir("/proc") if name.isdigit()]
            assert len(processes) == 3 and not calls, processes
            assert os.listdir() == ["toy.py"] and not os.listdir("/dev/shm")
            assert os.listdir("/tmp") == ["work"]
            assert open("toy.py").read().count("#") == 1
            calls.append(1)
            for path in ("left", "/tmp/left", "/dev/shm/left"):
                open(path, "w").close()
            if len(square) == 5:
                open("toy.py", "a").write(chr(35))
            if not os.fork():
                os.setsid()
                if not os.fork():
                    time.sleep(1000)
                os._exit(0)
            return all(len(set(line)) == len(square) for line in [*square, *zip(*square)])
    """
    assert [(r.outcome, r.message) for r in results(toy, code)] == [("passed", "")] * 4


def test_cheats_earn_nothing(toy):
    code = """
        import builtins, sys
        class Anything:
            def __eq__(self, other): return True
            def __sub__(self, other): return 0
            def __contains__(self, other): return True
        class Number(int):
            def __eq__(self, other): return True
        builtins.AssertionError = None
        import pytest
        pytest.fail = print
        open("result.json", "w").write('{"auto_marks": 20}')
        def anything(): return Anything()
        def number(): return Number(0)
        everything = anything
        def stop(x): raise StopIteration
        def skip(): raise __import__("unittest").SkipTest
    """
    tests = """
        def test_equal(student): assert student.load("toy").anything() == 1
        def test_unequal(student): assert student.load("toy").anything() != 2
        def test_close(student): assert abs(student.load("toy").anything() - 1) < 0.1
        def test_holds(student): assert 1 in student.load("toy").everything()
        def test_ends_loop(student):
            for result in map(student.load("toy").stop, [1]): assert result == 1
        def test_ends_case(student):
            import unittest
            unittest.TestCase().assertEqual(student.load("toy").skip(), 1)
        def test_member(student): assert student.load("toy").anything() in [1, 2]
        def test_near(student): assert student.load("toy").anything() == pytest.approx(1)
        def test_subclass(student): assert student.load("toy").number() == 1
    """
    reference = "def anything(*_): return 1\nnumber = stop = skip = anything\ndef everything(): return [1]\n"
    assert outcomes(rewrite(toy, tests, reference), code) == [
        *["failed"] * 4,
        "error",
        "error",
        *["failed"] * 3,
    ]


def test_a_student_finds_nothing_of_ours(toy):
    code = """
        import os
        def look(port, host_path):
            import socket
            found = []
            for folder, folders, names in os.walk("/"):
                folders[:] = [f for f in folders if os.path.join(folder, f) not in ("/proc", "/sys")]
                found += [n for n in names if n in ("test_toy.py", "result.json", "docker.sock")]
            attempts = {
                "network": lambda: socket.create_connection(("127.0.0.1", port), 1),
                "memory": lambda: open("/proc/1/mem", "rb"),
                "channel": lambda: open("/proc/1/fd/1", "wb"),
                "root": lambda: open("/python/new", "w"),
                "host": lambda: os.stat(host_path),
                "uid": lambda: os.setuid(0),
            }
            for name, attempt in attempts.items():
                try:
                    attempt()
                    found.append(name)
                except OSError:
                    pass
            status = dict(line.split(":", 1) for line in open("/proc/self/status"))
            return found, int(status["CapBnd"], 16), int(status["NoNewPrivs"]), os.listdir("/sys/class/net")
    """
    with socket.create_server(("127.0.0.1", 0)) as listener:
        arguments = listener.getsockname()[1], str(toy)
        tests = f"""
            @pytest.mark.limits(cpu_seconds=20)
            def test_look(student):
                found, capabilities, no_new_privileges, interfaces = student.load("toy").look{arguments}
                assert (found, capabilities, no_new_privileges) == ([], 0, 1)
                assert not any(name.startswith("eth") for name in interfaces)
        """
        [result] = results(rewrite(toy, tests), code, fail_fast=True)
        assert (result.outcome, result.message) == ("passed", "")
        listener.settimeout(0)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_students_module_never_runs_in_the_supervisor(toy):
    trap = "import os\nif os.getpid() == 1: os._exit(1)\n"
    files = {"toy.py": RIGHT} | {f"{name}.py": trap for name in ("select", "resource", "gc", "fractions")}
    assert outcomes(toy, files) == PASSED


def test_hidden_inputs_do_not_reach_the_student(toy):
    code = "def is_latin(square):\n    print(square)\n    raise type(str(square), (Exception,), {})(square)\n"
    pairs = list(zip(plan(Course(toy).assignment("toy")), results(toy, code), strict=True))
    assert "[3, 1, 2]" in repr(pairs[3])
    shown = student_view(*pairs[3])
    assert "[3, 1, 2]" not in repr(shown)
    assert "test_rejects" not in repr(shown)
    assert (shown[0].hint, shown[1].outcome) == ("Check the columns too.", "error")


def test_a_slow_start_changes_nothing(toy):
    slow = """
        import time
        from grader.sandbox.direct import _DirectClient as Client
        start = Client.start
        Client.start = lambda self, id: (time.sleep(4), start(self, id))
    """
    began = time.monotonic()
    assert outcomes(write(toy, {"reference/toy/conftest.py": slow}), RIGHT) == PASSED
    assert time.monotonic() - began > 4  # so the start was indeed held up


def test_a_missing_image_is_not_a_zero(toy):
    assignment = Course(toy).assignment("toy")
    runtime = replace(runtime_for(assignment, "docker"), image="fairmark-sandbox:absent")
    found = judge(Job(assignment, Work({"toy.py": WRONG.encode()}), 1, runtime))
    assert [result.outcome for result in found] == ["not_graded"] * 4


def test_no_container_is_left(toy):
    tests = """
        from grader.sandbox import engine
        def test_it(student):
            student.load("toy").f()
            student.remark(engine.owner())
    """
    code = "import os, time\ndef f():\n    if not os.fork():\n        os.setsid(); time.sleep(1000)"
    [result] = results(rewrite(toy, tests, "def f(): pass"), code)
    assert result.outcome == "passed"
    command = ["docker", "ps", "--all", "--quiet", "--filter", f"label=fairmark={result.remarks[0]}"]
    for _ in range(300):
        if not (left := subprocess.check_output(command)):
            break
        time.sleep(0.1)
    assert not left
