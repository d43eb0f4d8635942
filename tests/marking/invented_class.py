"""An invented class of thirty, whose answers come in every format, on a running site."""

from contextlib import contextmanager

from tests.marking.answers import code, notebook, pdf, picture, plot, prose, word
from tests.support import fairmark, write
from tests.web.serving import Server, Visitor

START = '''\
"""Averages of a list of numbers."""


def mean(values):
    """The sum over the count."""
{mean}


def spread(values):
    """The largest less the smallest. This one is written for you."""
    return max(values) - min(values)


def median(values):
    """The middle value, or the mean of the middle two."""
{median}
'''
MEAN = "    return sum(values) / len(values)"
RIGHT = """\
    ordered = sorted(values)
    middle = len(ordered) // 2
    if len(ordered) % 2 == 1:
        return ordered[middle]
    return (ordered[middle - 1] + ordered[middle]) / 2"""
ODD_ONLY = "    ordered = sorted(values)\n    return ordered[len(ordered) // 2]"
UNSORTED = RIGHT.replace("sorted(values)", "list(values)")
REGION = "    # BEGIN SOLUTION\n{}\n    # END SOLUTION"
COURSE = {
    "course.yaml": "title: Programming 101\ntimezone: Europe/London\n",
    "reference/stats/assignment.yaml": r"""
        title: Averages
        files: [stats.py]
        questions:
          - {id: q1, title: The mean, marks: 4}
          - id: q2
            title: The median
            marks: 6
            answers: [why.txt]
            marker_notes: Accept any correct argument. Timings alone are not one.
            written:
              - id: cost
                title: Derives the cost
                marks: 10
                model_answer: Sorting takes $O(n \log n)$ and the rest $O(1)$, so **sorting dominates**.
        """,
    "reference/stats/stats.py": START.format(mean=REGION.format(MEAN), median=REGION.format(RIGHT)),
    "reference/stats/test_public.py": '''
        import pytest

        @pytest.mark.question("q1")
        def test_mean(student):
            """Gives the mean of three numbers."""
            assert student.load("stats").mean([1, 2, 6]) == 3

        @pytest.mark.question("q2")
        def test_odd(student):
            """Finds the middle of an unsorted list."""
            assert student.load("stats").median([9, 1, 4]) == 4

        @pytest.mark.question("q2")
        def test_even(student):
            """Averages the middle two of an even count."""
            assert student.load("stats").median([1, 2, 4, 9]) == 3
        ''',
}
GIVEN = ["Ada", "Ben", "Cho", "Dev", "Eva", "Femi", "Gus", "Hana", "Ivo", "Jun"]
NAMES = {
    f"s{10 * tens + ones:02}": f"{given} {family}"
    for tens, family in enumerate(["Okafor", "Lindqvist", "Raman"])
    for ones, given in enumerate(GIVEN)
}
SAME = "Sorting is the slow step, so it is O(n log n)."


def program(number):
    """Of every six, one forgets even counts and one forgets to sort."""
    median = {1: ODD_ONLY, 4: UNSORTED}.get(number % 6, RIGHT)
    return START.format(mean=MEAN, median=median)


def work(number, name):
    """The last digit of a student's id settles the format. s09, s19 and s29 hand in no answer."""
    said, source = f"{name} counts {number} steps.", program(number)
    cells = [code("# Set up\n" + "pass\n" * 60), prose("## Question 1"), code(source)]
    cells += [
        prose(f"## Question 2\n{said} It is $n^2$."),
        code("draw = 0", plot()),
        prose("The end.\n\n" * 40),
    ]
    answers = [
        {"why.pdf": pdf("Question 1", f"Notes\nQuestion 2\n{said}", "The end")},
        {"why.docx": word(said, figure=picture())},
        {"why.md": f"{said} $O(n \\log n)$\n\n![](plot.png)", "plot.png": picture()},
        {"why.jpg": picture(f"{number} steps", "JPEG")},
        {"stats.ipynb": notebook(*cells)},
        {"why.txt": SAME},
        {f"why_{name.split()[0]}.docx": word(SAME)},
        {"why.rtf": f"{{\\rtf1 {said}}}"},
        {"IMG_0042.png": picture(f"{number} steps")},
        {},
    ][number % 10]
    return answers if "stats.ipynb" in answers else {"stats.py": source, **answers}


def grade_class(folder, more=()):
    files = {
        f"class/{id}/{path}": data
        for id, name in NAMES.items()
        for path, data in work(int(id[1:]), name).items()
    }
    roster = "id,name,email\n" + "".join(f"{id},{name},{id}@example.edu\n" for id, name in NAMES.items())
    write(folder, COURSE | files | {"roster.csv": roster} | dict(more))
    run(folder, "roster", "roster.csv")
    return run(folder, "grade", "stats", "class", "--out", "out", "--sandbox", "local", "-j", 1)


def run(folder, *arguments):
    done = fairmark(
        *arguments, cwd=folder, env={"FAIRMARK_HOME": f"{folder}/.fairmark", "FAIRMARK_DATABASE_URL": ""}
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@contextmanager
def serving(folder):
    """With the instructor ines and the marker mara signed in."""
    with Server(folder) as server:
        server.ines = Visitor(server).join(server.link, name="Ines Duarte", username="ines")
        server.mara = Visitor(server).join(server.ines.add_staff("mara"))
        yield server
