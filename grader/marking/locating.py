"""Where a question is in a student's file, and which lines of it they were given."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.course.assignment import Assignment
from grader.course.question import Question
from grader.course.skeleton import file_skeleton
from grader.course.sources import sources
from grader.documents.document import Block, Document
from grader.errors import FairmarkError
from grader.judge.results import TestInfo
from grader.text import decode, words

_LABELS = {"q", "question", "task", "part", "exercise", "problem"}
_IN_PYTHON = re.compile(r"\s*+(?:async )?(?:def|class) (\w+)|(\w+) ?=[^=]")  # a function, class or variable
_LIKE_C = re.compile(
    r"\s*+(?!return|else|new|assert|raise|yield|if|not)\w[\w<>\[\]* ]*[ *](\w+)\([^;:]*[){]$"
)


class Place(NamedTuple):
    block: int  # from 0
    line: int  # of the block's text, from 0


def _lines(document: Document, code_only: bool = False) -> Iterator[tuple[Place, str]]:
    """Only how each line begins, which keeps the time for a pattern short."""
    for number, block in enumerate(document.blocks):
        if block.kind == "code" or not (code_only or block.kind == "output"):
            for line, text in enumerate(block.text.split("\n")):
                if text.strip():
                    yield Place(number, line), text[:120]


def _defined(line: str) -> str:
    found = _IN_PYTHON.match(line) or _LIKE_C.match(line.rstrip())
    return found[found.lastindex or 0] if found else ""


def given_lines(assignment: Assignment) -> frozenset[str]:
    """Those of the skeleton, without their indentation."""
    lines: set[str] = set()
    for name in assignment.spec.files:
        with suppress(FairmarkError, KeyError):  # it has no skeleton, so students start from nothing
            for source in sources(name, file_skeleton(name, assignment.solution[name])):
                lines.update(line.strip() for line in source.text.split("\n"))
    return frozenset(lines - {""})


def own_lines(block: Block, given: frozenset[str]) -> list[bool]:
    """For each line, whether the student wrote it. An `else:` amid their own lines is theirs too."""
    texts = [line.strip() for line in block.text.split("\n")]
    filled = [place for place, text in enumerate(texts) if text]
    is_own = [bool(text) and text not in given for text in texts]
    for before, place, after in zip(filled, filled[1:], filled[2:], strict=False):
        is_amid_own = is_own[before] and texts[after] not in given
        if is_amid_own and len(texts[place]) < 16 and not texts[place].startswith(("def ", "class ", "@")):
            is_own[place] = True
    for before, after in pairwise(filled):
        if is_own[before] and is_own[after]:
            is_own[before:after] = [True] * (after - before)
    return is_own


def _reference_names(assignment: Assignment, given: frozenset[str]) -> dict[str, bool]:
    """The modules and all that they define, each with whether students have some of it to write."""
    names = {PurePosixPath(path).stem: False for path in assignment.spec.files}
    for path in assignment.spec.files:
        with suppress(FairmarkError, KeyError):
            for source in sources(path, assignment.solution[path]):
                current = ""
                for line in source.text.split("\n") if source.is_code else ():
                    current = _defined(line[:120]) or current
                    is_solution = bool(line.strip()) and line.strip() not in given
                    names[current] = names.get(current, False) or is_solution
    return names


def tested_names(
    assignment: Assignment, tests: Sequence[TestInfo], given: frozenset[str]
) -> dict[str, list[str]]:
    """For each question, the reference's names that it is about, the likeliest first.

    Those named after the question lead. Then come those that its tests use: first what students have to
    write, and of that, first what fewest other questions use.
    """
    known = _reference_names(assignment, given)
    mentions = _mentions(assignment)
    counts: dict[str, Counter[str]] = {question.id: Counter() for question in assignment.spec.questions}
    for test in tests:
        function = test.id.partition("[")[0].rpartition("::")[2]
        named = set(mentions.get(function, ()))
        for helper in list(named):
            named.update(mentions.get(helper, ()))
        counts.setdefault(test.question, Counter()).update(sorted(named & known.keys() - {""}))
    questions_naming = Counter(name for own in counts.values() for name in own)
    ranked = {}
    for question, own in counts.items():
        namesakes = [name for name in known if len(question) > 2 and question.lower() in name.lower()]
        namesakes.sort(key=len)
        used = [name for name, _ in own.most_common()]
        ranked[question] = namesakes + sorted(
            used, key=lambda name: (not known[name], questions_naming[name])
        )
    return ranked


def _mentions(assignment: Assignment) -> dict[str, set[str]]:
    """The words in each function of the tests."""
    mentions: dict[str, set[str]] = {}
    for path, data in (assignment.public | assignment.hidden).items():
        if not path.endswith(".py"):
            continue
        with suppress(SyntaxError, ValueError):
            for node in ast.walk(ast.parse(decode(data))):
                if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                    mentions.setdefault(node.name, set()).update(map(_word_of, ast.walk(node)))
    return mentions


def _word_of(node: ast.AST) -> str:
    match node:
        case ast.Attribute(attr=word) | ast.Name(id=word) | ast.arg(arg=word) | ast.Constant(value=str(word)):
            return word
    return ""


def find_definition(document: Document, names: Sequence[str]) -> Place | None:
    """The last definition of the first name that has one, as that is the one that runs."""
    places = {_defined(text): place for place, text in _lines(document, code_only=True)}
    return next((places[name] for name in names if name in places), None)


def find_headings(document: Document, questions: Sequence[Question]) -> dict[str, Place]:
    """Where each question begins: at a line like "Question 2" or "Q2." or, failing that, at its title."""
    numbers = {re.sub(r"^(question|q)(?=\d)", "", "".join(words(q.id))): q.id for q in questions}
    titles = {words(question.title): question.id for question in questions if question.title}
    by_number: dict[str, Place] = {}
    by_title: dict[str, Place] = {}
    for place, text in _lines(document):
        if document.blocks[place.block].kind == "code" and not text.lstrip().startswith(("#", "//")):
            continue
        said = words(re.sub(r"(?i)^(\W*+q)(?=\d)", r"\1 ", text))
        if said[:1] and said[0] in _LABELS:
            starts = ("".join(said[1:end]) for end in (4, 3, 2))
            if question := next((numbers[start] for start in starts if start in numbers), None):
                by_number.setdefault(question, place)
        elif question := titles.get(said) or titles.get(said[1:]):
            by_title.setdefault(question, place)
    return by_title | by_number
