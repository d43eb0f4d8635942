"""Images of each origin, and what confines a container, in the real engine."""

import os
import secrets
import socket
import subprocess
import sys
from contextlib import closing

import pytest

from grader.course.assignment import Course
from grader.course.dockerfile import read_dockerfile
from grader.errors import FairmarkError
from grader.intake.submission import Work
from grader.judge.grading import Job, judge
from grader.python import image_root
from grader.python.runtime import docker_runtime, runtime_for
from grader.sandbox import direct, engine, images
from grader.sandbox.container import Container, Sizes
from grader.sandbox.errors import SandboxError
from tests.support import ROOT, write

pytestmark = pytest.mark.docker


def printed(runtime, code):
    with closing(Container(runtime.image, [*runtime.command, "-c", code], {}, Sizes(128, 8))) as container:
        output = b"".join(iter(lambda: container.read(1 << 16, 120), b""))
    return (output + container.stderr).decode().strip()


def graded(course):
    assignment = Course(course).assignment("toy")
    runtime = runtime_for(assignment, "docker")
    outcomes = {result.outcome for result in judge(Job(assignment, Work(assignment.solution), 0, runtime))}
    return runtime, outcomes


@pytest.mark.parametrize("is_direct", [True, False])
def test_a_container_cannot_reach_a_listener_on_this_machine(monkeypatch, is_direct):
    if not is_direct:  # as over TCP, SSH or a Windows pipe
        monkeypatch.setattr(direct, "client", engine.client)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        code = f"import socket; print(socket.socket().connect_ex({listener.getsockname()}) != 0)"
        code += "; print([name for _, name in socket.if_nameindex()])"
        assert printed(docker_runtime([]), code) == "True\n['lo']"


def test_the_standard_library_is_whole():
    code = "import getpass, sqlite3, zoneinfo; print(zoneinfo.ZoneInfo('Asia/Tokyo'), 'é'.encode('cp850'))"
    assert printed(docker_runtime([]), code) == "Asia/Tokyo b'\\x82'"


def test_the_engines_own_words_say_why_a_container_did_not_start():
    with pytest.raises(SandboxError, match=r"did not start.*nonesuch"):
        Container(docker_runtime([]).image, ["nonesuch"], {}, Sizes(128, 8))


def test_python_is_laid_over_an_image_with_no_python_shell_or_c_library(toy):
    dockerfile = {"tools/Dockerfile": "FROM scratch\nCOPY words.txt /\n", "tools/words.txt": "mine"}
    write(toy, dockerfile | {"course.yaml": "title: T\nimage: tools/Dockerfile\n"})
    runtime, outcomes = graded(toy)
    assert outcomes == {"passed"}
    assert printed(runtime, "import ssl; print(open('/words.txt').read())") == "mine"


def test_an_image_that_has_python_keeps_it(toy):
    write(toy, {"course.yaml": f"title: T\nimage: '{docker_runtime([]).image}'\n"})
    runtime, outcomes = graded(toy)
    assert (runtime.command, outcomes) == (("python3",), {"passed"})


def test_a_dockerfile_beside_the_solutions_cannot_copy_them(toy):
    for place in ("Dockerfile", "reference/toy/Dockerfile"):
        write(toy, {place: "FROM scratch\nCOPY . /\n"})
        assert list(read_dockerfile(toy, place)) == ["Dockerfile"]
    with pytest.raises(FairmarkError, match="there is no file"):
        read_dockerfile(toy, "../Dockerfile")


def test_a_broken_dockerfile_gives_its_error():
    with pytest.raises(SandboxError, match=r"(?s)could not be built.*absent\.txt"):
        images.from_dockerfile({"Dockerfile": b"FROM scratch\nCOPY absent.txt /\n"})


def test_an_image_that_lacks_a_library_is_never_used(monkeypatch):
    content, add = secrets.token_hex(), image_root._Root.add_library
    monkeypatch.setattr(image_root, "content_digest", lambda packages: content)
    monkeypatch.setattr(
        image_root._Root,
        "add_library",
        lambda root, name, source: "sqlite" in name or add(root, name, source),
    )
    monkeypatch.setattr(images, "keep", lambda *_: pytest.fail("the image was kept"))
    with pytest.raises(SandboxError, match=r"cannot import sqlite3.*libsqlite3"):
        docker_runtime([])


def test_a_tool_that_this_machine_lacks_is_named(toy):
    settings = toy / "reference/toy/assignment.yaml"
    settings.write_text(settings.read_text() + "\ntools: [nonesuch]\n")
    with pytest.raises(FairmarkError, match="needs `nonesuch`, which is not on this machine"):
        graded(toy)


def test_ssh_without_its_library_says_what_to_install():
    code = "import sys; sys.modules['paramiko'] = None\nfrom grader.sandbox import engine; engine.check()"
    environment = os.environ | {"DOCKER_HOST": "ssh://me@127.0.0.1:1"}
    done = subprocess.run(
        [sys.executable, "-c", code], env=environment, cwd=ROOT, capture_output=True, text=True
    )
    assert "pip install 'fairmark[ssh]'" in done.stderr
