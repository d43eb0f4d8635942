"""`student.run` and `build`, with real compilers, in the real engine and as the pre-check runs them."""

import json
import shutil
import subprocess
import sys
from textwrap import dedent

import pytest

from grader.course.assignment import Course
from grader.intake.submission import Work
from grader.judge.grading import Job, judge, runtime_for
from tests.support import ROOT, missing, write

SANDBOXES = [pytest.param("docker", marks=pytest.mark.docker), "local"]
ADD = "import sys\nprint(int(open(sys.argv[1]).read()) + int(input()))\n"
ADD_TEST = """
def test_adds(student):
    done = student.run(["python", "add.py", "n.txt"], input="2\\n", files={"n.txt": "40"})
    assert done.stdout == "42\\n"
    assert (done.stderr, done.returncode) == ("", 0)
"""
SQUARE = '#include <stdio.h>\nint main(void) { int n; scanf("%d", &n); printf("%d\\n", n * n); }\n'
SQUARE_TEST = (
    'def test_squares(student):\n    assert student.run(["./square"], input="7").stdout == "49\\n"\n'
)
GCC = "build: [gcc, -o, square, square.c]"


@pytest.fixture
def grade(tmp_path):
    """Makes an assignment, and gives a function from a submission's files to its results."""

    def assignment_with(reference, tests, settings="", sandbox="docker", needs=()):
        for tool in needs:
            if not shutil.which(tool):
                missing(f"{tool} is not installed.")
        files = {f"reference/a/{name}": text for name, text in reference.items()}
        files["course.yaml"] = "title: Programs\n"
        files["reference/a/assignment.yaml"] = (
            f"title: A\nfiles: {list(reference)}\nquestions: [{{id: q1, title: Q, marks: 10}}]\n{settings}\n"
        )
        marker = 'import pytest\npytestmark = pytest.mark.question("q1")\n'
        files["reference/a/test_public.py"] = marker + dedent(tests)
        assignment = Course(write(tmp_path / "course", files)).assignment("a")
        runtime = runtime_for(assignment, sandbox)

        def results(work=reference):
            data = {name: text if isinstance(text, bytes) else text.encode() for name, text in work.items()}
            return judge(Job(assignment, Work(data), 7, runtime))

        return results

    return assignment_with


def verdicts(results):
    return [str(result.outcome) for result in results]


def all_pass(results):
    assert results and [(r.id, r.message, r.output) for r in results if r.outcome != "passed"] == []


@pytest.mark.parametrize("sandbox", SANDBOXES)
def test_a_script_gets_its_arguments_input_and_files(grade, sandbox):
    results = grade({"add.py": ADD}, ADD_TEST, sandbox=sandbox)
    [right] = results({"homework/Add (1).py": ADD})
    assert right.outcome == "passed"
    assert not [note for note in right.notes if "input" in note.text], "a script's top level is not loaded"
    [spaced] = results({"add.py": "print(42, '')"})
    assert spaced.outcome == "failed"
    assert "expected the end of the line but got a space" in spaced.message
    assert "got       '42 \\n'" in spaced.message
    [raising] = results({"add.py": "1 / 0"})
    assert "ZeroDivisionError" in raising.output
    assert raising.calls == ("python add.py n.txt, with the input '2\\n', exited with status 1",)


@pytest.mark.parametrize("sandbox", SANDBOXES)
def test_runs_share_a_folder_within_a_test_and_nothing_between_tests(grade, sandbox):
    tests = """
        import sys

        @pytest.mark.parametrize("again", range(2))
        def test_appends(student, again):
            for _ in range(2):
                student.run([sys.executable, "log.py"], files={"deep/er/x.bin": b"\\xff"})
            assert student.read("log.txt") == "x\\nx\\n"

        def test_has_the_packages(student):
            code = "import subprocess; subprocess.run(['python', '-c', 'import packaging; print(1)'])"
            assert student.run(["python3", "-c", code]).stdout == "1\\n"

        def test_much_input_and_output(student):
            code = "import sys; sys.stdout.write(sys.stdin.read())"
            assert student.run(["python", "-c", code], input="é\\r\\n" * 500_000).stdout == "é\\n" * 500_000
            assert student.run(["python", "-c", "exit(3)"], input="x" * 500_000).returncode == 3
        """
    all_pass(
        grade({"log.py": "print('x', file=open('log.txt', 'a'))"}, tests, "packages: [packaging]", sandbox)()
    )


def test_a_file_that_is_not_there_passes_no_test_of_an_error(grade):
    tests = 'def test_refuses(student):\n    assert student.run(["python", "add.py"]).returncode != 0\n'
    [result] = grade({"add.py": ADD}, tests, sandbox="local")({"notes.txt": "none yet"})
    assert result.outcome != "passed" and "add.py" in result.message


@pytest.mark.docker
def test_each_limit_holds_and_costs_one_test(grade):
    tests = """
        @pytest.mark.parametrize("way", ["loop", "sleep", "flood", "hog", "fork", "crash", "fine"])
        def test_it(student, way):
            try:
                done = student.run(["./ways", way])
            except BaseException:
                return
            assert done.returncode == 0
        """
    ways = """
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        #include <unistd.h>
        #define IS(way) !strcmp(argv[1], way)
        int main(int argc, char **argv) {
            while (IS("loop"));
            if (IS("sleep")) pause();
            while (IS("flood")) puts("on and on and on and on and on and on");
            while (IS("hog")) memset(malloc(1 << 24), 1, 1 << 24);
            while (IS("fork")) fork();
            if (IS("crash")) *(volatile int *) 0 = 1;
        }"""
    settings = "build: [gcc, -o, ways, ways.c]\nlimits: {cpu_seconds: 0.5, memory_mb: 32}"
    results = grade({"ways.c": "int main(void) {}"}, tests, settings, needs=["gcc"])({"ways.c": ways})
    assert verdicts(results) == ["timeout", "timeout", "failed", "memory", "timeout", "failed", "passed"]
    assert "printed more than 4 MB" in results[2].message
    assert "segmentation fault" in results[5].calls[0]


@pytest.mark.parametrize("sandbox", SANDBOXES)
def test_c_is_built_and_its_errors_are_shown(grade, sandbox):
    results = grade({"square.c": SQUARE}, SQUARE_TEST, GCC, sandbox, ["gcc"])
    all_pass(results())
    [broken] = results({"square.c": SQUARE.replace("int n;", "int n")})
    assert broken.outcome == "failed"
    assert "The build (`gcc -o square square.c`) failed:" in broken.message
    assert "square.c:2:" in broken.message


@pytest.mark.docker
def test_make_builds_once_and_ignores_a_program_from_the_students_machine(grade):
    makefile = "square: square.c\n\tcc -fsanitize=address -o square square.c\n\techo $$$$ >> built.txt\n"
    tests = SQUARE_TEST + dedent("""
        def test_built_once(student):
            assert student.run(["wc", "-l", "built.txt"]).stdout == "1 built.txt\\n"
        """)
    files = {"square.c": SQUARE, "Makefile": makefile}
    results = grade(files, tests, "build: [make]", needs=["gcc", "make"])
    all_pass(results(files | {"square": b"\xcf\xfa\xed\xfe for a Mac"}))


@pytest.mark.parametrize("sandbox", SANDBOXES)
def test_java_in_a_package(grade, sandbox):
    main = """package app;
        public class Main {
            public static void main(String[] args) {
                System.out.printf("%s %.1f%n", new java.util.Scanner(System.in).next().toUpperCase(), 0.5);
            }
        }"""
    tests = """
        def test_shouts(student):
            done = student.run(["java", "-cp", "out", "app.Main"], input="zoë")
            assert (done.stdout, done.stderr, done.returncode) == ("ZOË 0.5\\n", "", 0)
        """
    settings = "build: [javac, -d, out, app/Main.java]\nlimits: {memory_mb: 64}"
    all_pass(grade({"app/Main.java": main}, tests, settings, sandbox, ["javac"])())


def test_what_a_build_makes_can_be_imported(grade):
    tests = 'def test_it(student):\n    assert student.load("use").N == 5\n'
    files = {"use.py": "N = int(open('made.txt').read())", "make.py": "print(5, file=open('made.txt', 'w'))"}
    results = grade(files, tests, "build: [python, make.py]", "local")
    all_pass(results())
    [result] = results(files | {"make.py": "exit('no luck')"})
    assert result.outcome != "passed" and any("no luck" in note.detail for note in result.notes)


def test_a_build_has_a_time_limit(grade):
    settings = "build: [python, make.py]\nlimits: {load_seconds: 0.5}"
    tests = 'def test_it(student):\n    student.run(["python", "-c", ""])\n'
    [result] = grade({"make.py": "pass"}, tests, settings, "local")({"make.py": "while True: pass"})
    assert result.outcome == "timeout" and result.message.startswith("The build (`python make.py`) used more")


@pytest.mark.docker
def test_a_program_that_a_test_names_is_put_in_the_image(grade):
    tests = """
        def test_in_a_pipe(student):
            assert student.run(["sh", "-c", "python count.py | sort -r"]).stdout == "2\\n1\\n"
        """
    all_pass(grade({"count.py": "print(1); print(2)"}, tests)())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_source_as_windows_saves_it(grade, encoding):
    tests = 'def test_it(student):\n    assert student.run(["sh", "hi.sh"]).stdout == "café\\n"\n'
    results = grade({"hi.sh": "echo café\n"}, tests, sandbox="local")
    all_pass(results({"hi.sh": "echo café\r\n".encode(encoding)}))


def test_a_notebook_in_place_of_a_script_is_never_a_zero(grade):
    cell = {"cell_type": "code", "source": ADD, "metadata": {}, "outputs": [], "execution_count": 1}
    notebook = json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [cell]})
    [result] = grade({"add.py": ADD}, ADD_TEST, sandbox="local")({"add.ipynb": notebook})
    assert result.outcome in ("passed", "needs_review"), result


@pytest.mark.parametrize("build", [GCC, "build: [/bin/sh, -c, gcc -o square square.c]"])
def test_a_missing_compiler_is_not_the_students_failure(grade, tmp_path, build):
    grade({"square.c": SQUARE}, SQUARE_TEST, build, "local")
    code = """
        import pathlib, sys
        from grader.course.assignment import Course
        from grader.intake.submission import Work
        from grader.judge.grading import Job, judge, runtime_for
        assignment = Course(pathlib.Path(sys.argv[1])).assignment("a")
        [result] = judge(Job(assignment, Work(assignment.solution), 7, runtime_for(assignment, "local")))
        print(result.outcome, result.message)
        """
    command = [sys.executable, "-c", dedent(code), tmp_path / "course"]
    done = subprocess.run(command, env={"PATH": str(tmp_path)}, cwd=ROOT, capture_output=True, text=True)
    assert done.stdout.startswith("not_graded `gcc` is not installed here"), done


@pytest.mark.docker
def test_a_script_runs_in_an_image_that_has_nothing(grade, tmp_path):
    write(
        tmp_path / "course",
        {"tools/Dockerfile": "FROM scratch\nCOPY words.txt /\n", "tools/words.txt": "mine"},
    )
    all_pass(grade({"add.py": ADD}, ADD_TEST, "image: tools/Dockerfile")())


def test_a_file_that_only_the_tests_own_program_opens(grade):
    test = """
    def test_reads(student):
        assert student.run(["python", "-c", "print(open('top' + '.sql').read())"]).stdout == "SELECT 1\\n"
    """
    results = grade({"top.sql": "SELECT 1"}, test, sandbox="local")
    assert verdicts(results()) == verdicts(results({"answer.sql": "SELECT 1"})) == ["passed"]
    assert verdicts(results({"a.sql": "SELECT 1", "b.sql": "SELECT 2"})) == ["needs_review"]
    [absent] = results({"notes.txt": "Sorry."})
    assert absent.outcome == "failed" and "top.sql" in absent.message
