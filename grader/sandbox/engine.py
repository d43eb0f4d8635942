"""The Docker engine: reaching it, checking that it enforces limits, and clearing up after dead owners."""

import os
import socket
from contextlib import suppress
from functools import cache

import docker
from docker.errors import DockerException

from grader.sandbox.errors import NoEngine

LABEL = "fairmark"
FAULTS = (DockerException, OSError)  # requests' errors are OSErrors
_ADVICE = (
    "Start Docker (Docker Desktop, `colima start` or `sudo systemctl start docker`), or set DOCKER_HOST. "
    "For code that you trust, `--sandbox local` needs no engine."
)


@cache
def _client(pid: int) -> docker.APIClient:
    api = docker.from_env(timeout=120).api
    api.trust_env = False  # searching the environment for proxies would double the cost of each request
    return api


def client() -> docker.APIClient:
    return _client(os.getpid())  # connections must not be shared with a forked process


def owner() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def check() -> None:
    """Raises NoEngine unless there is an engine that can hold a student's code."""
    try:
        info = client().info()
    except FAULTS as error:
        denied = "Permission denied" in str(error)
        cause = (
            "You may not use the Docker socket: join the `docker` group"
            if denied
            else "No Docker engine answers"
        )
        raise NoEngine(f"{cause}. {_ADVICE}") from None
    if info.get("OSType") != "linux":
        raise NoEngine("The Docker engine runs Windows containers. Switch it to Linux containers.")
    lacking = [limit for limit in ("MemoryLimit", "SwapLimit", "PidsLimit") if not info.get(limit)]
    if lacking or info.get("CgroupDriver") == "none":
        raise NoEngine(
            f"The Docker engine cannot enforce limits ({', '.join(lacking) or 'it has no cgroup driver'}). "
            "Use cgroup v2, and for rootless Docker, systemd too."
        )


def sweep() -> None:
    """A running container ends with its owner. One whose owner died before starting it needs removing."""
    with suppress(*FAULTS):
        for container in client().containers(all=True, filters={"label": LABEL, "status": "created"}):
            import psutil

            host, _, pid = container["Labels"][LABEL].rpartition(":")
            if host == socket.gethostname() and pid.isdigit() and not psutil.pid_exists(int(pid)):
                with suppress(*FAULTS):
                    client().remove_container(container["Id"], force=True)
