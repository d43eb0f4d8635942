import shutil
from contextlib import contextmanager

import pytest

from tests.gradebook.conftest import postgres  # noqa: F401  # a fixture
from tests.support import write
from tests.web.serving import COURSE, ROSTER, Server, Visitor


@pytest.fixture(scope="session")
def start(tmp_path_factory):
    """Starts a server on a copy of a course in full swing. Passwords are slow, so they are set once."""
    course = write(tmp_path_factory.mktemp("course"), COURSE)
    with Server(course) as first:
        ines = Visitor(first).join(first.link, name="Ines Duarte", username="ines")
        ines.send_form("/people/roster/", files={"file": ("roster.csv", ROSTER)})
        assert "is released" in ines.send_form("/class/toy/release/").text
        links = ines.links()
        people = {student[:3]: Visitor(first).join(links[student]) for student in list(links)[:4]}
        people |= {"ines": ines, "mara": Visitor(first).join(ines.add_staff("mara"))}

    @contextmanager
    def started(*options, env=None, files=None):
        copy = shutil.copytree(course, tmp_path_factory.mktemp("copy"), dirs_exist_ok=True)
        write(copy, files or {})
        with Server(copy, *options, env=env) as server:
            for name, person in people.items():
                setattr(server, name, Visitor(server, person.cookies))
            yield server

    return started


@pytest.fixture(scope="module")
def site(start):
    """With students ada, ben, cho and dev, the marker mara and the instructor ines, all signed in."""
    with start() as server:
        yield server
