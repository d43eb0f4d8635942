"""Running code that we do not trust.

    worker (trusted)         sandbox: a fresh container for each submission
    pytest, hidden tests <-> supervisor -> template -> a fresh process for each test
    decides every verdict    PID 1         has run the student's top level

The supervisor runs no student code. It keeps the clock, reads the output, cleans up after each test, and
passes messages along without opening them. The template and its children belong to the student: whatever
they say is a claim, made of bounded, tagged data. Tests and marks never enter the sandbox.
"""
