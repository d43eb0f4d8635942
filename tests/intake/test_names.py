"""Whatever people and their files are called, each gets their own work under an id of their own."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.intake.downloads import read_download
from grader.intake.names import safe_id
from tests.intake.invented import zipped

NAMES = st.sampled_from(
    ["Mira Voss", "mira voss", "Anne-Marie Li", "Anne-Sophie Li", "李 伟", "CON"]
) | st.from_regex(r"[A-Za-zÉßø김][a-zé'.<=-]{0,6}( [A-Za-zñ(),-]{1,6}){0,2}", fullmatch=True)
FILES = st.from_regex(r"(toy|1|2026_1|LATE|a b|é|x_attempt|a - b)(_[a-z0-9]{1,3})?\.(py|pdf)", fullmatch=True)
FORMATS = {
    "moodle": "{name}_{n}_assignsubmission_file/{file}",
    "moodle flat": "{name}_{n}_assignsubmission_file_{file}",
    "canvas": "{joined}_{n}_88{n}_{file}",
    "canvas late": "{joined}_LATE_{n}_88{n}_{file}",
    "blackboard": "Lab_1 - a_{n}_attempt_2026-12-04-15-07-33_{file}",
    "brightspace": "{n}-9042 - {name} - Dec 4, 2026 307 PM/{file}",
    "brightspace flat": "{n}-9042 - {name} - Dec 4, 2026 307 PM - {file}",
}


@pytest.mark.parametrize("kind", FORMATS)
@settings(derandomize=True, database=None, deadline=None, max_examples=25)
@given(st.lists(st.tuples(NAMES, FILES), min_size=1, max_size=5))
def test_every_student_gets_their_own_file(tmp_path_factory, kind, people):
    entries, expected = {}, {}
    for n, (name, file) in enumerate(people, 5000):
        joined = re.sub(r"\W", "", name.lower())
        entries[FORMATS[kind].format(name=name, joined=joined, n=n, file=file)] = data = str(n).encode()
        expected[str(n)] = {file: data}
    path = tmp_path_factory.getbasetemp() / "download.zip"
    path.write_bytes(zipped(entries))
    download = read_download(path, ["toy.py"])
    assert {s.lms_ids[kind.split()[0]]: s.read().files for s in download.submissions} == expected
    assert len({s.student.casefold() for s in download.submissions}) == len(people)
    assert all(safe_id(s.student) == s.student for s in download.submissions)
    if kind.startswith(("moodle", "brightspace")):
        assert all(people[int(*s.lms_ids.values()) - 5000][0] in s.name for s in download.submissions)
