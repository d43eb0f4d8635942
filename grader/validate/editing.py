"""The code in a file or a notebook, as a list of texts that can be changed and put back."""

from grader.course.sources import Notebook, Source, notebook_bytes, sources


def code_of(name: str, data: bytes) -> list[str]:
    """A notebook's code cells, or all of any other file."""
    return [source.text for source in sources(name, data) if source.is_code or not source.is_cell]


def with_code(name: str, texts: list[str]) -> bytes:
    if name.endswith(".ipynb"):
        return notebook_bytes(Notebook([Source(name, "code", text) for text in texts]))
    return "".join(text.removesuffix("\n") + "\n" for text in texts).encode()
