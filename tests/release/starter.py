"""The texts of the assignment that `fairmark init` makes."""

from grader.commands.starter import FOLDER, create

__all__ = ["HIDDEN", "PUBLIC", "SOLUTION", "create"]

SOLUTION = (FOLDER / "reference/median/median.py").read_text()
PUBLIC = (FOLDER / "reference/median/test_public.py").read_text()
HIDDEN = (FOLDER / "tests_hidden/median/test_median.py").read_text()
