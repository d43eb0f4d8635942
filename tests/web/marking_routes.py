"""The markers' part of the test of who may see what (test_access.py)."""

import hashlib

from tests.web.roles import INSTRUCTOR, STAFF, WORK

ALLOWED = {
    "marking/<name>/": STAFF,
    "marking/<name>/<question>/": STAFF,
    "class/<name>/share-out/": INSTRUCTOR,
    "marking/<name>/<question>/rubric/": STAFF,
    "marking/<name>/<question>/alike/": STAFF,
    "marking/<name>/<question>/alike/comment/": STAFF,
    "marking/<name>/<question>/next/": STAFF,
    "marking/<name>/<question>/<handle>/": STAFF,
    "marking/<name>/<handle>/files/<digest>": STAFF,
}
FORM = {"q1.idea-marks": "3", "q1.idea-version": "0", "markers-q1": "mara"}
FORM |= {"part": "q1.idea", "words": "No base case", "value": "-1"}
CHANGED_BY_LOOKING = {f"marking_{table}" for table in ("pilerow", "pilestate", "openpage", "storeddocument")}


def values(site):
    """What fills in the routes. Ada has handed WORK in, and it is graded."""
    return {
        "handle": site.mara.marking_page("Ada Okafor").split("/")[-2],
        "digest": hashlib.sha256(WORK["why.txt"].encode()).hexdigest(),
    }
