"""JUnit XML, read back by another library and held to the attributes that Jenkins's schema allows."""

import re
from xml.etree import ElementTree

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from junitparser import Error, Failure, JUnitXml, Skipped

from grader.judge.results import Note, Outcome
from grader.reports.junit import junit_report
from grader.reports.records import junit_xml
from tests.reports.invented import assignment, pair, part, student

ALLOWED = {
    "testsuites": {"name", "time", "tests", "failures", "errors"},
    "testsuite": {"name", "time", "tests", "failures", "errors", "skipped"},
    "properties": set(),
    "property": {"name", "value"},
    "testcase": {"name", "classname", "time"},
    "failure": {"type", "message"},
    "error": {"type", "message"},
    "skipped": {"type", "message"},
    "system-out": set(),
}


def cases(xml):
    for element in ElementTree.fromstring(xml).iter():
        assert element.attrib.keys() <= ALLOWED[element.tag]
        if element.tag.startswith("testsuite"):
            assert re.fullmatch(r"\d+\.\d{3}", element.get("time"))
    (suite,) = JUnitXml.fromstring(xml)
    return list(suite)


@pytest.mark.parametrize("outcome", Outcome)
def test_only_a_pass_reads_as_a_pass_even_with_no_message(outcome):
    (case,) = cases(junit_report("toy", [pair(outcome, hint="")]))
    kinds = {"passed": [], "needs_review": [Skipped], "not_graded": [Error]}
    assert list(map(type, case.result)) == kinds.get(outcome, [Failure])
    assert all(result.message and result.text for result in case.result)


@settings(max_examples=60)
@given(st.text(st.characters(exclude_categories=())))
@example("\x00\x1b[31m\ud800\uffff\ufffe]]></failure>&#0;\r\x85\U0001ffff")
@example("[[ATTACHMENT|/etc/passwd]]")
def test_whatever_was_printed_the_file_is_valid(text):
    texts = {
        "message": text,
        "output": text,
        "traceback": text,
        "calls": (text,),
        "notes": (Note(text, text),),
    }
    xml = junit_report("toy", [pair("failed", cpu_seconds=1e-7, **texts)], {"student": text})
    (case,) = cases(xml)
    assert list(map(type, case.result)) == [Failure]
    assert b"[[ATTACHMENT" not in xml


def test_cases_of_one_title_keep_names_apart():
    found = cases(junit_xml(assignment(), student("ann", part("passed", "failed"))))
    assert len({(case.classname, case.name) for case in found}) == 2


def test_work_that_no_test_ran_on_is_an_error():
    (case,) = cases(junit_xml(assignment(), student("ann", part(), fault="The tests cannot be collected.")))
    assert [(type(r), r.message) for r in case.result] == [(Error, "The tests cannot be collected.")]
