"""Whatever happens to a run: no wrong or lost mark, no container left, and the next run finishes.

For a longer trial, set STEADINESS_ROUNDS.
"""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest
from docker.errors import APIError

from grader.sandbox import engine
from tests.gradebook.desk import read_csv
from tests.steadiness.proxy import Proxy
from tests.steadiness.running import ROUNDS
from tests.support import RIGHT, missing

pytestmark = [pytest.mark.docker, pytest.mark.parametrize("seed", ROUNDS)]

BURN = """
_check = is_latin
def is_latin(square):
    from time import process_time
    end = process_time() + {seconds}
    while len(square) == 5 and process_time() < end:
        pass
    return _check(square)
"""
BUSY = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: sum(range(10**5))"


def test_a_busy_machine_gives_the_same_marks(invented, seed):
    invented.add("uses-60-percent", RIGHT + BURN.format(seconds=0.6), "pppp")
    invented.add("runs-away", RIGHT + BURN.format(seconds=600), "pptp")
    assert invented.start("--jobs", 1).wait() == 0
    invented.check_finished()

    invented.home, invented.out = invented.folder / "busy-home", invented.folder / "busy-out"
    run = invented.start("--jobs", 8)
    run.until(lambda: "Read " in run.said)
    loops = [subprocess.Popen([sys.executable, "-Sc", BUSY]) for _ in range(6)]
    try:
        assert run.wait() == 0
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()
    invented.check_finished()


def test_kill_9_at_random_moments(invented, seed):
    rng = random.Random(seed)
    stages = [
        lambda: (invented.home / "gradebook.sqlite3").exists(),  # as the gradebook is made
        lambda: run.containers(),
        lambda: len(invented.saved()) > len(before),
        lambda: len(invented.saved()) == len(invented.outcomes),  # as the reports are written
    ]
    for number, stage in enumerate(stages):
        before, run = invented.saved(), invented.start()
        run.until(stage)
        time.sleep(rng.uniform(0, 0.12))
        seen = invented.saved()
        run.kill(workers_too=(number + seed) % 2 == 0)
        assert seen.items() <= invented.saved().items()
    invented.finish()


def test_ctrl_c(invented, seed):
    def interrupt():
        time.sleep(random.Random(seed).uniform(0, 0.03))
        os.killpg(run.process.pid, signal.SIGINT)  # as a terminal does
        assert run.wait() == 130
        assert "Run the same command again" in run.said
        invented.check_nothing_left()

    run = invented.start("--jobs", 4)
    run.until(run.containers)  # the rest are being started
    interrupt()
    before, run = invented.saved(), invented.start()
    run.until(lambda: invented.saved() != before)
    interrupt()
    invented.finish()


def test_containers_removed_from_under_it(invented, seed):
    run, rng, removed = invented.start(), random.Random(seed), 0
    while removed < 3:
        container = rng.choice(run.until(lambda: run.containers(status="running")))
        time.sleep(rng.uniform(0, 0.1))
        with suppress(APIError):  # it had finished
            engine.client().remove_container(container, force=True)
            removed += 1
    assert run.wait() in (0, 1)
    invented.finish()


def test_a_lost_connection_to_the_engine_and_then_a_rerun_that_starts_no_container(invented, seed):
    with Proxy() as proxy:
        run = invented.start(DOCKER_HOST=proxy.url)
        run.until(invented.saved)
        time.sleep(random.Random(seed).uniform(0, 0.1))
        proxy.cut()
        assert run.wait() == 1
        assert b"/containers/create" in proxy.requests
    rows = read_csv(invented.out / "marks.csv")
    assert {(row["status"], row["total"]) for row in rows if row["student"] not in invented.saved()} == {
        ("not_graded", "")
    }
    invented.finish()
    with Proxy() as proxy:
        assert invented.start(DOCKER_HOST=proxy.url).wait() == 0
        assert b"/info" in proxy.requests
        assert b"/containers/create" not in proxy.requests


def test_a_full_disk(invented, seed):
    """The disk is a tmpfs that only the run sees. Making room is copying it to the real one."""
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if not shutil.which("unshare") or subprocess.run([*private, "true"], capture_output=True).returncode:
        missing("A mount namespace cannot be made here.")
    script = f"""
        cd '{invented.folder}' && mkdir -p home small && mount -t tmpfs -o size=$0 none small || exit
        cp -a home/. small; "$@" &
        while [ ! -e fill ] && kill -0 $!; do sleep 0.05; done
        cat /dev/zero > small/filler; wait $!; code=$?
        rm small/filler home/*; cp -a small/. home; exit $code"""

    def start(size):
        return invented.start("--jobs", 1, prefix=[*private, script, size], FAIRMARK_HOME="small")

    run = start(f"{60 + 8 * (seed % 10)}k")  # too small for an empty gradebook
    assert (run.wait(), "disk is full" in run.said) == (2, True), run.said
    run, seen = start("8m"), set()
    run.until(lambda: seen.update(run.containers()) or len(seen) >= 3)
    (invented.folder / "fill").touch()
    assert (run.wait(), "disk is full" in run.said) == (2, True), run.said
    assert 0 < len(invented.saved()) < len(invented.outcomes)
    invented.check_nothing_left()
    invented.finish()


def test_two_runs_on_one_gradebook(invented, seed):
    runs = [invented.start(), invented.start()]
    runs[0].until(lambda: runs[1].look() or runs[0].process.poll() is not None)
    assert [run.wait() for run in runs] == [0, 0], [run.said for run in runs]
    invented.check_finished()
