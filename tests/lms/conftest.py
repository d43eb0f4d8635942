import shutil
from contextlib import contextmanager

import pytest

from tests.support import write
from tests.web.serving import COURSE, Server, Visitor


@pytest.fixture(scope="session")
def start(tmp_path_factory):
    """Starts a server on a copy of a course that has only its instructor, `ines`, and `toy` released."""
    course = write(tmp_path_factory.mktemp("course"), COURSE)
    with Server(course) as first:
        ines = Visitor(first).join(first.link, name="Ines Duarte", username="ines")
        assert "is released" in ines.send_form("/class/toy/release/").text

    @contextmanager
    def started(*options, env=None):
        copy = shutil.copytree(course, tmp_path_factory.mktemp("copy"), dirs_exist_ok=True)
        with Server(copy, *options, env=env) as server:
            server.ines = Visitor(server, ines.cookies)
            yield server

    return started
