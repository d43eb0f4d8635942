"""Code that an imported assignment gets a copy of, so that it needs no other tool."""

from pathlib import Path


def snippet(name: str) -> str:
    return (Path(__file__).parent / "templates" / f"{name}.txt").read_text(encoding="utf-8")
