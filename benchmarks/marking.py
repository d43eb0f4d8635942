"""How long a marker waits, from saving one student's marks to holding the next student's page.

    python benchmarks/marking.py [--sizes N ...] [--students N]

The classes are those of scale.py, half marked. The server has just started, so it is still converting the
class's files in the background. The exit code is 1 if the 95th percentile misses the target.
"""

import argparse
import re
import sys
import time
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from service import in_a_process, load_time, row, scratch_course, serving, staffed_class

TARGET = 0.3  # seconds


def waits(url: str, cookie: str, students: int) -> list[float]:
    load_time(f"{url}/marking/squares/", cookie)
    browser, seconds = build_opener(ProxyHandler({})), []
    browser.addheaders = [("Cookie", f"{cookie}; fairmark-csrf={'a' * 32}")]
    page = browser.open(f"{url}/marking/squares/q1/next/")
    html = page.read().decode()
    while len(seconds) < students and 'id="marks"' in html:
        form = dict(re.findall(r'name="(csrfmiddlewaretoken|work|[^"]*-version)" value="([^"]*)"', html))
        start = time.perf_counter()
        page = browser.open(page.url, urlencode(form | {"q1.why-marks": "4"}).encode())
        html = page.read().decode()
        seconds.append(time.perf_counter() - start)
        if "Saved Student" not in html:
            sys.exit("A mark was not saved.")
    return seconds


def waits_in_a_class(size: int, students: int) -> list[float]:
    with scratch_course():
        cookie = staffed_class(size)
        with serving() as url:
            return waits(url, cookie, students)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--students", type=int, default=40, help="how many to mark in each class")
    options, slowest = parser.parse_args(), 0.0
    for size in options.sizes:
        seconds = in_a_process(waits_in_a_class, size, options.students)
        slowest = max(slowest, row(f"Save and next, in a class of {size:,}", seconds))
    return int(slowest > TARGET)


if __name__ == "__main__":
    sys.exit(main())
