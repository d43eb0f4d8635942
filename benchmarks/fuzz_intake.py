"""Look for names, archives and tables that crash intake, or that it reads in more than linear time.

    python benchmarks/fuzz_intake.py [EXAMPLES] [SEED]

Each input repeats one part many times, and then four times as many. The worst growth in CPU time is printed.
"""

import gzip
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from grader.intake.reading import read_uploads
from tests.intake import test_fuzzing as fuzzing

MAX_GROWTH = 10  # linear time gives 4, and quadratic time 16
NOTICEABLE_SECONDS = 0.02


def search(title, parts, repeats, read, examples, first_seed):
    texts = st.lists(st.sampled_from(parts), max_size=4).map("".join)
    worst = {"seconds": 0.0, "growth": 0.0}

    def seconds(text):
        start = time.process_time()
        read(text)
        return time.process_time() - start

    @seed(first_seed)
    @settings(max_examples=examples, deadline=None, database=None, suppress_health_check=list(HealthCheck))
    @given(texts, texts.filter(bool), texts)
    def attempt(before, middle, after):
        count = repeats // len(middle)
        short, long = (before + middle * times + after for times in (count, 4 * count))
        if (taken := seconds(long)) > NOTICEABLE_SECONDS:
            taken = min(taken, seconds(long))
            growth = taken / max(seconds(short), NOTICEABLE_SECONDS / 4)
            assert growth < MAX_GROWTH, f"{taken:.3f} s, {growth:.0f} times that for a quarter of the input"
            worst["growth"] = max(worst["growth"], growth)
        worst["seconds"] = max(worst["seconds"], taken)

    attempt()
    print(f"{title}: at most {worst['seconds']:.3f} s; worst growth {worst['growth']:.1f}")


def main(examples=2000, first_seed=0):
    with suppress(ImportError):
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
    with tempfile.TemporaryDirectory() as folder:

        def download(name):
            fuzzing.take_download(Path(folder, "class.zip"), [f"{name}{number}" for number in range(20)])

        def archive(name):
            read_uploads([("work.tgz", gzip.compress(fuzzing.tarred([name, "toy.py"]), 1))])

        def header(records):
            read_uploads([("work.tar", fuzzing.with_header(records.encode()))])

        records = ["1", "9 ", " ", "=", "\n", "6 a=b\n", "path", "GNU.sparse.map", "hdrcharset=", ",", "\0"]
        search("Names in a download", fuzzing.NAME_PARTS, 220, download, examples, first_seed)
        search("Names in an archive", fuzzing.NAME_PARTS, 20_000, archive, examples, first_seed)
        search("Headers of a tar", records, 15_000, header, examples, first_seed)
        search("Tables", fuzzing.CELL_PARTS, 5_000, fuzzing.take_table, examples, first_seed)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
