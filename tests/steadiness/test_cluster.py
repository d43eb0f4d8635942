"""A real Dask scheduler and workers, on loopback."""

import json
import shutil
import subprocess
import sys

import pytest

from grader.errors import FairmarkError
from grader.workers.cluster import check_address
from tests.gradebook.desk import read_csv
from tests.steadiness.proxy import Proxy
from tests.steadiness.running import Running
from tests.support import ROOT

ADDRESSES = {
    "tcp://127.0.0.1:8786": "",
    "localhost:8786": "",
    "tcp://[::1]:8786": "",
    "tls://grading.invalid:8786": "",
    "tcp://grading.invalid:8786": "must use tls://",
    "grading.invalid:8786": "must use tls://",
    "tcp://127.0.0.1.invalid:8786": "must use tls://",
    "tcp://0.0.0.0:8786": "must use tls://",
    "ws://127.0.0.1:8786": "not an address",
    "tcp://127.0.0.1": "not an address",
    "tcp://grading.invalid@127.0.0.1:8786": "not an address",
}


@pytest.mark.parametrize(("address", "refusal"), ADDRESSES.items())
def test_plain_tcp_is_for_loopback_only(address, refusal):
    """This reads the text of an address, and connects to nothing."""
    if refusal:
        with pytest.raises(FairmarkError, match=refusal):
            check_address(address)
    else:
        assert check_address(address) is None


class Dask:
    """Over TLS, with one certificate that is its own authority."""

    def __init__(self, invented):
        self.invented, self.folder = invented, invented.folder / "dask"
        self.folder.mkdir()
        key, cert = str(self.folder / "key.pem"), str(self.folder / "cert.pem")
        request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=fairmark"
        subprocess.run([*request.split(), "-keyout", key, "-out", cert], check=True, capture_output=True)
        tls = {"ca-file": cert} | {
            role: {"key": key, "cert": cert} for role in ("scheduler", "worker", "client")
        }
        settings = {
            "comm": {"require-encryption": True, "tls": tls},
            "worker": {"profile": {"enabled": False}},
        }
        (self.folder / "dask.yaml").write_text(json.dumps({"distributed": settings}))
        self.env = {"DASK_CONFIG": str(self.folder / "dask.yaml")}
        self.scheduler = self._start("scheduler", "--port", 0, "--scheduler-file", self.folder / "at.json")
        self.scheduler.until(
            lambda: "Scheduler at" in self.scheduler.said and (self.folder / "at.json").exists()
        )
        self.address = self.scheduler.said.partition("Scheduler at:")[2].split()[0]

    def _start(self, role, *options, **env):
        loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *options, *loopback]
        self.invented.runs.append(Running(command, self.env | env))
        return self.invented.runs[-1]

    def worker(self, *options, **env):
        place = ["--local-directory", self.folder, "--nthreads", 1]
        return self._start("worker", self.address, *place, *options, **env)

    def grade(self, *workers, **env):
        for worker in workers:
            worker.until(lambda worker=worker: "Registered to" in worker.said)
        return self.invented.start("--scheduler", self.address, **self.env, **env)


@pytest.mark.docker
def test_two_workers_with_one_killed_give_the_marks_of_a_local_run(invented):
    other = invented.folder / "other"
    shutil.copytree(ROOT / "grader", other / "grader")
    with (other / "grader/judge/scoring.py").open("a") as file:
        file.write("# Another version.\n")
    dask = Dask(invented)
    doomed, survivor = dask.worker("--no-nanny"), dask.worker()
    odd = dask.worker("--no-nanny", PYTHONPATH=str(other), PYTHONSAFEPATH="1")

    run = dask.grade(doomed, survivor, odd)
    assert run.wait() == 2
    assert "is refused: it has another version of Fairmark" in run.said
    odd.kill()
    dask.scheduler.until(lambda: "Remove worker" in dask.scheduler.said)

    with Proxy() as proxy:
        run = dask.grade(DOCKER_HOST=proxy.url)
        run.until(lambda: invented.saved() and doomed.containers(status="running"))
        doomed.kill()
        assert len(invented.saved()) < len(invented.outcomes)
        assert run.wait() == 0, run.said
        assert not proxy.requests  # it graded nothing itself, and so needs no engine
    survivor.kill()
    dask.scheduler.kill()
    invented.check_finished()

    on_cluster = read_csv(invented.out / "marks.csv")
    invented.home = invented.folder / "local-home"
    invented.finish()
    assert read_csv(invented.out / "marks.csv") == on_cluster
