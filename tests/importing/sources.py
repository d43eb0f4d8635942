"""Small invented assignments, as other tools keep them."""

import json
from textwrap import dedent


def cell(kind, text, **more):
    source = dedent(text).strip("\n").splitlines(keepends=True)
    ran = {"outputs": [], "execution_count": None} if kind == "code" else {}
    return {"cell_type": kind, "metadata": {}, "source": source, **ran, **more}


def raw(text):
    return cell("raw", text)


def prose(text):
    return cell("markdown", text)


def code(text, value=None, printed=None):
    outputs = [{"output_type": "stream", "name": "stdout", "text": printed}] if printed else []
    if value is not None:
        result = {"data": {"text/plain": [value]}, "metadata": {}, "execution_count": 1}
        outputs.append({"output_type": "execute_result", **result})
    return cell("code", text, outputs=outputs)


def notebook(*cells):
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    flat = [each for item in cells for each in (item if isinstance(item, list) else [item])]
    return json.dumps({"cells": flat, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 4})


def question(config, solution, tests=(), about="A question."):
    """One of Otter's."""
    cells = [raw(f"# BEGIN QUESTION\n{config}"), prose(about), raw("# BEGIN SOLUTION"), *solution]
    cells.append(raw("# END SOLUTION"))
    if tests:
        cells += [raw("# BEGIN TESTS"), *tests, raw("# END TESTS")]
    return [*cells, raw("# END QUESTION")]


def graded(kind, name, text, points=None, solution=False, task=False):
    """One of nbgrader's cells."""
    settings = {
        "grade_id": name,
        "grade": points is not None and not task,
        "solution": solution,
        "task": task,
    }
    settings |= {"locked": not solution, "schema_version": 3} | ({} if points is None else {"points": points})
    return cell(kind, text, metadata={"nbgrader": settings})


def config(text):
    return f'""" # BEGIN TEST CONFIG\n{text}\n""" # END TEST CONFIG\n'


OTTER = {
    "hw-1.ipynb": notebook(
        raw("# ASSIGNMENT CONFIG\nfiles: [rain.txt]\nautograder_files: [storm.txt]\nexport_cell: false"),
        prose("# Weather"),
        code("import math\nimport otter\ngrader = otter.Notebook()"),
        code("## Ignore ##\nnote_to_self = 'ask Ana'"),
        question(
            "name: q1\npoints: 4",
            [
                code('''
                def total(path):
                    """The sum of the numbers in a file."""
                    # BEGIN SOLUTION
                    with open(path) as file:
                        return sum(int(word) for word in file.read().split())
                    # END SOLUTION

                amount = total("rain.txt") # SOLUTION
                ''')
            ],
            [
                code("amount", "12"),
                code(config("points: 2\nfailure_message: Add them all.") + "total('rain.txt') == 12", "True"),
                code("# HIDDEN\ntotal('storm.txt')", "907"),
            ],
            about="**Question 1.** Total the rain.",
        ),
        question(
            "name: q2\npoints: 3\nall_or_nothing: true",
            [
                code("""
                days = ["mon"]
                def announce(day):
                    loud = day.upper() + "!" # SOLUTION NO PROMPT
                    print(loud) # SOLUTION
                amount = math.floor(2.5) # SOLUTION
                """)
            ],
            [
                code("announce('mon')", printed="MON!\n"),
                code("# HIDDEN\nassert amount == math.floor(2.9)"),
                code("days", "['mon']"),
            ],
        ),
        question(
            "name: q3",
            [code("days.append('tue') # SOLUTION")],
            [code("len(days) > 0", "True"), code("days[-1]", "'tue'")],
        ),
        question("name: why\nmanual: true\npoints: 2", [prose("**SOLUTION:** Warm air holds more water.")]),
    ),
    "rain.txt": "3 4 5\n",
    "storm.txt": "900 7\n",
    "notes-on-the-answers.txt": "Not for students.\n",
}

NBGRADER = {
    "ps1.ipynb": notebook(
        prose("## Doubling"),
        graded(
            "code",
            "double",
            """
            def double(n):
                ### BEGIN SOLUTION
                return n + n
                ### END SOLUTION

            def quadruple(n):
                ### BEGIN SOLUTION
                return double(double(n))
                ### END SOLUTION
            """,
            solution=True,
        ),
        graded(
            "code",
            "doubles",
            '''
            """Doubles a number."""
            def close(a, b):
                return abs(a - b) < 0.001 and type(a) is type(b) and a is not None
            small = 2
            assert close(double(small), 4)
            ### BEGIN HIDDEN TESTS
            assert close(double(-317), -634)
            ### END HIDDEN TESTS
            ''',
            points=2,
        ),
        graded(
            "code",
            "reuses",
            """
            assert close(quadruple(small), 8)
            kept = double
            del double
            try:
                quadruple(1)
            except NameError:
                pass
            else:
                raise AssertionError("quadruple does not use double")
            finally:
                double = kept
            """,
            points=1.5,
        ),
        graded("code", "basket", "basket = ['pear']", solution=True),
        graded("code", "adds", "basket.append('fig')\nassert basket == ['pear', 'fig']", points=1),
        graded("code", "takes", "assert basket.pop() == 'fig'", points=0.5),
        graded("markdown", "why", "Adding is cheap.", points=2, solution=True),
        graded(
            "markdown",
            "draw",
            "## Draw it\n=== BEGIN MARK SCHEME ===\nOne for each axis.\n=== END MARK SCHEME ===",
            points=3,
            task=True,
        ),
    )
}

GRADESCOPE = {
    "solution/greeter.py": '''
        PUNCTUATION = "!"


        def greet(name):
            """A greeting."""
            # Titles make it polite.
            return "Hello, " + name.title() + PUNCTUATION


        def shout(name): return greet(name).upper()


        if __name__ == "__main__":
            print(greet(input()))
        ''',
    "tests/__init__.py": "",
    "tests/test_greeter.py": '''
        import subprocess
        import sys
        import unittest

        from gradescope_utils.autograder_utils.decorators import (
            leaderboard,
            number,
            partial_credit,
            visibility,
            weight,
        )

        from greeter import greet, shout

        RARE_NAME = "zebulon"


        class TestGreeter(unittest.TestCase):
            def setUp(self):
                self.names = [name.strip().lower() for name in "Ana, Ben, Cy".split(",") if name]

            @weight(2)
            @number("1.1")
            def test_greets(self):
                """Greets Ana"""
                self.assertEqual(greet(self.names[0]), "Hello, Ana!")

            # The rare name catches a table of answers.
            @weight(1.5)
            @number("1.2")
            @visibility("after_due_date")
            def test_rare(self):
                self.assertEqual(greet(RARE_NAME), "Hello, Zebulon!")

            @partial_credit(2)
            @number("2")
            def test_shouts(self, set_score=None):
                set_score(sum(shout(name) == f"HELLO, {name.upper()}!" for name in self.names[:2]))

            @weight(1)
            def test_as_a_program(self):
                done = subprocess.run([sys.executable, "greeter.py"], input=b"cy", capture_output=True)
                self.assertEqual(done.stdout.strip(), b"Hello, Cy!")

            def test_has_no_weight(self):
                self.assertTrue(greet("x"))

            @leaderboard("speed")
            def test_speed(self, set_leaderboard_value=None):
                set_leaderboard_value(1)
        ''',
    "requirements.txt": "gradescope-utils>=0.3.1\n",
}

TRACK = {
    "egg_timer.py": '''
        """Time eggs."""


        def minutes(size):
            """How long an egg of this size takes."""
            pass
        ''',
    ".meta/exemplar.py": """
        BASE = 3
        RHYME = '''
        One for the pot and two for the pan and three for the hen that laid them
        Four for the road and five for the man and six for the cook who made them
        '''


        def _extra(size):
            return {"small": 0, "large": 2}[size]


        def minutes(size):
            if size not in ("small", "large"):
                raise ValueError("An egg is either small or large, and never anything else")
            return BASE + _extra(size)
        """,
    ".docs/instructions.md": """
        # Instructions

        One for the pot and two for the pan and three for the hen that laid them

            raise ValueError("An egg is either small or large, and never anything else")
            return BASE + _extra(size)
        """,
    "egg_timer_test.py": """
        import unittest

        import pytest

        try:
            from egg_timer import BASE, minutes
        except ImportError as error:
            raise ImportError("Define BASE and minutes.") from None


        class EggTimerTest(unittest.TestCase):
            @pytest.mark.task(taskno=1)
            def test_base(self):
                self.assertEqual(BASE, 3)

            @pytest.mark.task(taskno=2)
            def test_sizes(self):
                for size, wanted in (("small", 3), ("large", 5)):
                    with self.subTest(size=size):
                        self.assertEqual(minutes(size), wanted)

            @pytest.mark.task(taskno=2)
            def test_refuses(self):
                with self.assertRaises(ValueError):
                    minutes("huge")

            @unittest.skip("extra-credit")
            def test_ostrich(self):
                self.assertEqual(minutes("ostrich"), 50)
        """,
}
