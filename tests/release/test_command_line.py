"""One command line: its help, and that a handout's check.py and `fairmark` agree."""

import ast
import re

import pytest

from grader import __version__
from grader.commands import TASKS
from grader.release.vendor import PACKAGE, modules
from tests.support import fairmark


def test_help_is_grouped_by_task_and_cuts_no_summary():
    text = fairmark("-h").stdout
    assert all(f"\n{task}:\n" in text for task in TASKS)
    summaries = re.findall(r"(?m)^  [a-z]+ +(.*(?:\n {4}.*)*)", text)
    assert len(summaries) >= 30
    assert [each for each in summaries if not each.endswith(".") or each.endswith("...")] == []


def test_every_module_of_commands_has_a_heading():
    """And it can be imported in a process where nothing else has started Django."""
    listed = {module: names for modules in TASKS.values() for module, names in modules.items()}
    paths = PACKAGE.glob("commands/[!_]*.py")
    assert {path.stem for path in paths if path.read_text().startswith('"""`fairmark ')} == set(listed)
    for names in listed.values():
        assert f"Usage: fairmark {names[0]} " in fairmark(names[0], "-h").stdout


def test_a_mistyped_command_gets_a_suggestion():
    assert "No such command 'grde'. Did you mean 'grade'?" in fairmark("grde").stderr


def test_version_and_short_help():
    assert fairmark("--version").stdout == f"fairmark {__version__}\n"
    assert "--jobs" in fairmark("grade", "-h").stdout


@pytest.mark.parametrize("command", ["check", "submit"])
def test_a_handout_and_fairmark_have_the_same_options(command, handout, python):
    theirs, ours = python(handout, "check.py", command, "-h").stdout, fairmark(command, "-h").stdout
    assert "--junit" in ours
    assert theirs.replace("python check.py", "fairmark").split() == ours.split()


def test_what_ships_imports_only_what_ships():
    """Imports inside functions are left to the tests that run a handout."""
    shipped = modules()

    def is_left_out(name):
        places = [name.replace(".", "/") + ending for ending in (".py", "/__init__.py")]
        return any((PACKAGE.parent / place).is_file() and place not in shipped for place in places)

    for path, source in shipped.items():
        for node in ast.parse(source).body:
            if isinstance(node, ast.ImportFrom) and not node.level:
                names = [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
                assert not any(map(is_left_out, names)), f"{path} imports {node.module}: see grader.client"
