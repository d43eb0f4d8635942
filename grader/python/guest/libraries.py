"""Finding what a submission will import, so that it can be imported first and off the student's clock."""

from __future__ import annotations

from .imports import Importer, imported_names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A library, words in the code, and the module that the library will then import by itself.
_IMPORTED_LATER = (
    ("pandas", (".plot", ".hist(", ".boxplot("), "matplotlib.pyplot"),
    ("numpy", ("random",), "numpy.random"),
)


def _code(setup: dict[str, Any], name: str) -> tuple[str, str]:
    """The path and text of one of the student's or the course's modules."""
    if name in setup["sources"]:
        path, cells, _ = setup["sources"][name]
        return path, "\n".join(text for _, text, _ in cells)
    path, text = setup["provided"].get(name, ("", ""))
    return path, text


def reachable(setup: dict[str, Any]) -> list[str]:
    """The entries, and all that they import through the modules of the student and the course."""
    todo = [*setup["entries"], *setup["shortcuts"]]
    if todo:
        todo += setup["libraries"]
    seen = set(todo)
    for name in todo:
        path, text = _code(setup, name)
        package = name if path.endswith("__init__.py") else name.rpartition(".")[0]
        names = list(imported_names(text, package))
        for library, words, later in _IMPORTED_LATER:
            if library in names and any(word in text for word in words):
                names.append(later)
        todo += [each for each in dict.fromkeys(names) if each not in seen]
        seen.update(names)
    return todo


def import_installed(names: list[str], importer: Importer) -> None:
    setup = importer.setup
    others = {*setup["sources"], *setup["provided"], *setup["stubs"], *importer.wanted}
    for name in names:
        top = name.partition(".")[0]
        if top not in others and "__main__" not in name and importer.is_installed(top):
            try:  # noqa: SIM105
                __import__(name)
            except (Exception, SystemExit):
                pass  # it is no module, or the statement that imports it will say why
