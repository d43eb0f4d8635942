import re
from pathlib import Path

import pytest

from tests.gradebook.desk import read_csv
from tests.support import fairmark, write

SAMPLES = """
    - name: rows-only
      edits: [{file: toy.py, old: "(*square, *columns)", new: square}]
      expect: {q1: 15}
    """


@pytest.mark.parametrize("engine", [pytest.param(True, marks=pytest.mark.docker), False])
def test_the_demo_grades_an_invented_class_apart_from_the_real_one(toy, tmp_path, engine):
    write(toy, {"tests_hidden/toy/samples.yaml": SAMPLES})
    env = {} if engine else {"DOCKER_HOST": f"unix://{tmp_path}/absent"}
    done = fairmark("demo", cwd=toy, env=env | {"FAIRMARK_DATABASE_URL": "the real gradebook"})
    assert done.returncode == 0, done.stderr
    assert ("runs locally" in done.stdout) != engine
    index = Path(re.search(r"browser:\n  (.*)", done.stdout)[1])
    totals = {row["student"]: row["total"] for row in read_csv(index.with_name("marks.csv"))}
    assert totals == {"reference": "20", "rows-only": "15", "skeleton": "0"}
    assert not (tmp_path / "home/gradebook.sqlite3").exists()


@pytest.mark.parametrize(("options", "others"), [([], set()), (["--all"], {"rows-only"})])
def test_samples_that_ask_for_the_demo_make_its_class(toy, tmp_path, options, others):
    write(toy, {"tests_hidden/toy/samples.yaml": f"{SAMPLES}- {{name: chosen, about: A copy., demo: true}}"})
    done = fairmark("demo", *options, cwd=toy, env={"DOCKER_HOST": f"unix://{tmp_path}/absent"})
    assert done.returncode == 0, done.stderr
    assert re.search(r"chosen +A copy\.", done.stdout)
    marks = read_csv(tmp_path / "home/demo/reports/toy/marks.csv")
    assert {row["student"] for row in marks} == {"reference", "skeleton", "chosen", *others}


def test_grade_stops_when_there_is_no_engine(toy, tmp_path):
    work = write(tmp_path / "class", {"ann/toy.py": "pass"})
    env = {"DOCKER_HOST": f"unix://{tmp_path}/absent"}
    done = fairmark("grade", "toy", work, "--out", tmp_path / "out", cwd=toy, env=env)
    assert done.returncode == 2
    assert "--sandbox local" in done.stderr
    assert not (tmp_path / "out/marks.csv").exists()
