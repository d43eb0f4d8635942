"""The Docker engine: reaching it, checking that it enforces limits, and clearing up after dead owners."""

import os
import socket
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import docker
from docker.errors import DockerException

from grader.sandbox.errors import NoEngine

LABEL = "fairmark"
TIMEOUT_SECONDS = 120
FAULTS = (DockerException, OSError)  # requests' errors are OSErrors
_ADVICE = (
    "Start Docker (Docker Desktop, `colima start` or `sudo systemctl start docker`), or set DOCKER_HOST. "
    "For code that you trust, `--sandbox local` needs no engine."
)


class EngineFacts(NamedTuple):
    is_podman: bool
    has_cgroup_v2: bool
    socket_path: str  # if the engine is on a Unix socket
    api_version: str
    problem: str  # why it cannot hold a student's code


_api_version = "auto"  # asking costs the engine more than creating a container, so a fork inherits the answer


@cache
def _client(pid: int) -> docker.APIClient:
    global _api_version
    api = docker.from_env(timeout=TIMEOUT_SECONDS, version=_api_version).api
    api.trust_env = False  # searching the environment for proxies would double the cost of each request
    _api_version = api.api_version
    return api


def client() -> docker.APIClient:
    return _client(os.getpid())  # connections must not be shared with a forked process


@cache
def facts() -> EngineFacts:
    """Asked once. Raises one of FAULTS."""
    info = client().info()
    lacking = [limit for limit in ("MemoryLimit", "SwapLimit", "PidsLimit") if not info.get(limit)]
    problem = ""
    if info.get("OSType") != "linux":
        problem = "The Docker engine runs Windows containers. Switch it to Linux containers."
    elif lacking or info.get("CgroupDriver") == "none":
        problem = (
            f"The Docker engine cannot enforce limits ({', '.join(lacking) or 'it has no cgroup driver'}). "
            "Use cgroup v2, and for rootless Docker, systemd too."
        )
    return EngineFacts(
        is_podman="BuildahVersion" in info,
        has_cgroup_v2=info.get("CgroupVersion") == "2",
        socket_path=getattr(client().get_adapter(client().base_url), "socket_path", ""),
        api_version=client().api_version,
        problem=problem,
    )


def owner() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def check() -> None:
    """Raises NoEngine unless there is an engine that can hold a student's code."""
    try:
        client().ping()
        problem = facts().problem
    except Exception as error:  # SSH has errors of its own
        problem = _why_unreachable(error)
    if problem:
        raise NoEngine(problem)


def _why_unreachable(error: Exception) -> str:
    host = os.environ.get("DOCKER_HOST", "")
    if "Install paramiko" in str(error):
        return "To reach a Docker engine over SSH, run: pip install 'fairmark[ssh]'"
    if host.startswith(("ssh:", "tcp:")):
        return f"No Docker engine answers at {host}, which DOCKER_HOST names: {error}"
    if "Permission denied" in str(error):
        return f"You may not use the Docker socket: join the `docker` group. {_ADVICE}"
    return f"No Docker engine answers. {_ADVICE}"


def sweep() -> None:
    """A running container ends with its owner. One whose owner died before starting it needs removing."""
    with suppress(*FAULTS):
        for container in client().containers(all=True, filters={"label": LABEL, "status": "created"}):
            import psutil

            host, _, pid = container["Labels"][LABEL].rpartition(":")
            if host == socket.gethostname() and pid.isdigit() and not psutil.pid_exists(int(pid)):
                with suppress(*FAULTS):
                    client().remove_container(container["Id"], force=True)
