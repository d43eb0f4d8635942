"""Finding the provided modules that keep a record for the tests to read, such as a count of comparisons.

A test normally imports its own copy of a provided module, which the student's code cannot tamper with. But a
count in that copy would stay at 0 whatever the code did. So when the reference changes a number there, or a
container that the tests name, the tests get the sandbox's copy of that module.
"""

import sys

from grader.judge.connection import Connection
from grader.judge.stops import Stop


def changed_modules(connection: Connection) -> tuple[str, ...]:
    """Call it once a test has run on the reference."""
    suite = connection.suite
    imported = tuple(sorted(name for name in suite.provided if name in sys.modules))
    if not imported or not connection.talk.requests:
        return ()
    connection.is_busy = False
    try:
        changes = connection.ask("changed_globals", imported)
    except Stop:
        return ()
    return tuple({module for module, name, is_number in changes if is_number or name in suite.words})
