"""Mending two slips in a search, so that the tests can see what is right in the rest of it."""

from traceback import walk_tb
from types import ModuleType
from typing import Any

import probes

ASKED_FOR = ("backtrack", "select", "order_values", "NQueensCSP", "diffRow", "diffDiag")


class _DoesNothing:
    """Stands in for an undefined name. That mends a leftover line, such as `log.append(var)`."""

    def _itself(self, *args: Any, **kwargs: Any) -> "_DoesNothing":
        return self

    def __iter__(self) -> Any:
        return iter(())

    __getattr__ = __call__ = __getitem__ = __setitem__ = __delitem__ = __add__ = _itself


def _answer_in(found: Any, variables: list[Any]) -> Any:
    """The assignment, or the None, in something like `(assignment, nodes)`."""
    if isinstance(found, tuple | list):
        for part in found:
            if part is None or part is False or (isinstance(part, dict) and part.keys() & set(variables)):
                return part
    return found


def _undefined_name(notebook: ModuleType, error: NameError) -> str:
    """The name, unless it is a part that the student has not written."""
    frame, _ = list(walk_tb(error.__traceback__))[-1]
    if frame.f_globals is vars(notebook) and error.name and error.name not in ASKED_FOR:
        return error.name
    return ""


def mend(notebook: ModuleType, boards: list[tuple[int, probes.Gaps]]) -> dict[str, Any]:
    """Search these boards, mending what turns up for the rest of the test. Says what that was."""
    own = getattr(notebook, "backtracking_search", None)
    slips: dict[str, Any] = {"is_wrapped": False, "undefined": []}

    def backtracking_search(csp: Any) -> Any:
        found = own(csp)
        answer = _answer_in(found, list(csp.variables))
        slips["is_wrapped"] |= answer is not found
        return answer

    def run(n: int, gaps: probes.Gaps | None) -> bool:
        """Whether the search ends without an error."""
        try:
            probes.search(notebook, n, gaps)
        except NameError as error:
            if name := _undefined_name(notebook, error):
                slips["undefined"].append(name)
                setattr(notebook, name, _DoesNothing())
                return run(n, gaps)
            return False
        except Exception:
            return False
        return True

    notebook.backtracking_search = backtracking_search
    for n, gaps in boards:
        if not run(n, gaps) and _builds(notebook, n):
            run(n, None)
    if not slips["is_wrapped"]:
        notebook.backtracking_search = own
    return slips


def _builds(notebook: ModuleType, n: int) -> bool:
    """Whether the CSP runs by itself. If not, the slip is no fault of the search."""
    try:
        probes.ask_consistent(notebook, n, [(1, 2, {0: 0})])
        probes.ask_complete(notebook, n, [{0: 0}])
    except Exception:
        return False
    return True
