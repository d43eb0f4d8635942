"""What some code imports, and which package brings it."""

import ast
from collections.abc import Iterator
from functools import cache
from importlib.metadata import packages_distributions

# By top-level module, the packages of this Python that bring it. Finding them is slow.
installed_packages = cache(packages_distributions)


def imports_in(tree: ast.AST) -> Iterator[str]:
    """The dotted name of each module that the code may import. A relative one starts with its dots."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            yield module
            yield from (f"{module}{'.' if node.module else ''}{alias.name}" for alias in node.names)


def top_level_imports(*trees: ast.AST) -> set[str]:
    """`numpy` for `import numpy.linalg`. Relative imports are left out."""
    return {name.partition(".")[0] for tree in trees for name in imports_in(tree)} - {""}
