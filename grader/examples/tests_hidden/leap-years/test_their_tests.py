"""Marks the students' test_leap.py. Each wrong sample is the reference with one piece of text changed."""

from grader.judge.student_tests import WrongSample, student_tests

TestTheirTests = student_tests(
    "test_leap.py",
    WrongSample("Catches a wrong answer for 1900", old="year % 100 != 0", new="True"),
    WrongSample("Catches a wrong answer for 2000", old=" or year % 400 == 0", new=""),
    WrongSample("Catches a missing error", old="year < 1", new="False", hint="Test what should be refused."),
    question="q2",
)
