import pytest

from grader.errors import FairmarkError
from tests.release import starter
from tests.support import fairmark


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "course.yaml").write_text("mine")
    with pytest.raises(FairmarkError, match="already there"):
        starter.create(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.docker
def test_doctor_finds_nothing_wrong_with_a_new_course(tmp_path):
    assert fairmark("init", tmp_path / "new").returncode == 0
    done = fairmark("doctor", "--course", tmp_path / "new")
    assert done.returncode == 0, done.stdout
    assert "median image: fairmark-sandbox" in done.stdout


def test_doctor_names_every_fault_at_once(course, tmp_path):
    (course.root / "tests_hidden/median").rename(course.root / "tests_hidden/medain")
    (course.root / "reference/median/test_public.py").write_text(
        starter.PUBLIC + 'pytestmark = pytest.mark.question("q7")'
    )
    (course.root / "skeletons/median/median.py").write_text("")
    done = fairmark("doctor", cwd=course.root, env={"DOCKER_HOST": f"unix://{tmp_path}/none.sock"})
    assert done.returncode == 1
    for words in ("No Docker engine answers", "tests_hidden/medain is not used", "q7", "is out of date"):
        assert words in done.stdout
