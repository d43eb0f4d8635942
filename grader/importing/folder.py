"""A folder with a solution and its pytest, unittest or doctest files."""

import ast
import re
from pathlib import Path, PurePosixPath

from grader.course.python_code import parse
from grader.course.question import Question
from grader.course.test_files import is_test
from grader.errors import FairmarkError
from grader.importing import modules
from grader.importing.beside import ORACLE_WORDS, PUBLIC_WORDS, SECRET_WORDS
from grader.importing.decorators import convert, tests_in
from grader.importing.draft import Draft, as_id
from grader.importing.folder_data import add_data
from grader.importing.layout import ImportedFiles, is_among_tests, read_layout
from grader.importing.packages import requirements_in
from grader.importing.regions import as_one_region
from grader.importing.splitting import without_tests
from grader.text import listed, words

_DOCS = (".docs/introduction.md", ".docs/instructions.md", ".docs/instructions.append.md")
_RUNS_PROGRAMS = {"subprocess", "subprocess32", "runpy", "system", "pexpect"}
_IMPORTS_A_TEST_TOOL = re.compile(r"(?m)^(import|from) (pytest|unittest)")
_NO_USE = (
    "run_autograder",
    "setup.sh",
    "run_tests.py",
    "requirements.txt",
    "__init__.py",
    "make_autograder.sh",
)


def _collectable(path: str, code: str) -> str:
    """The path, under a name that Fairmark takes for a test's."""
    file = PurePosixPath(path)
    if is_test(path, code.encode()) and file.suffix != ".doctest":
        return path
    return str(file.with_name(f"test_{file.stem}{'.py' if file.suffix == '.py' else '.txt'}"))


def _question_for(path: str) -> str:
    left_out = {"test", "tests", *SECRET_WORDS, *PUBLIC_WORDS}
    return (
        as_id("_".join(word for word in words(PurePosixPath(path).stem) if word not in left_out)) or "tests"
    )


class _FolderReader:
    def __init__(self, layout: ImportedFiles, draft: Draft) -> None:
        self.layout, self.draft = layout, draft
        self.tests = {path: layout.text(path) for path in layout.tests}
        self.words = set(re.findall(r"\w+", "\n".join(self.tests.values())))
        self.uses_gradescope = "gradescope_utils" in self.words
        self.helpers: dict[str, str] = {}  # the code that only tests use
        self.titles: dict[str, str] = {}  # by question
        self.patterns: dict[str, list[str]] = {}
        self.taken = set(layout.tests)

    def _reached(self, names: set[str]) -> list[str]:
        """These modules, and all that they import."""
        found = sorted(names)
        for name in found:
            found += sorted(self.layout.imported_by([self.layout.modules[name]]).difference(found))
        return found

    def read_code(self) -> None:
        layout, draft = self.layout, self.draft
        for path in layout.paths:
            file = PurePosixPath(path)
            is_named = file.name == "conftest.py" or (is_among_tests(path) and file.stem in self.words)
            if file.suffix == ".py" and is_named and path not in self.tests and file.stem != "__init__":
                self.helpers[path] = layout.text(path)
        tested = layout.imported_by([*self.tests, *self.helpers])
        if not self.tests:
            tested = {name for name, path in layout.modules.items() if ">>> " in layout.text(path)}
            tested = (tested & layout.apart) or {name for name in tested if not name.startswith("src/")}
        for_stubs = layout.imported_by(layout.stubs.values())
        texts = {name: layout.text(layout.modules[name]) for name in self._reached(tested | for_stubs)}
        answers = [name for name in texts if name in layout.apart or modules.has_markers(texts[name])]
        if not answers:
            for_tests = {name for name in texts if _IMPORTS_A_TEST_TOOL.search(texts[name])}
            oracles = {name for name in tested if "/" not in name and ORACLE_WORDS.intersection(words(name))}
            answers = self._reached((tested - for_tests - oracles) or (tested - for_tests) or tested)
        if not answers:
            problem = (
                "its tests import none of its Python files" if self.tests else "it has no tests or doctests"
            )
            raise FairmarkError(f"{layout.folder} cannot be imported: {problem}.")
        given = self._reached({*answers, *for_stubs})
        for name, code in texts.items():
            self.taken.add(layout.modules[name])
            if name in answers:
                self._take_answer(name, code)
            elif name in given:
                draft.provided[name] = code.encode()
            else:
                self.helpers[name] = code

    def _take_answer(self, name: str, code: str) -> None:
        layout, draft, path = self.layout, self.draft, self.layout.modules[name]
        parse(code, path)
        stub = layout.text(layout.stubs[name]) if name in layout.stubs else None
        self.taken.add(layout.stubs.get(name, path))
        if modules.has_markers(code):
            code = modules.with_its_own_markers(code, path, draft.notes)
        elif stub is not None and stub != code:
            parse(stub, layout.stubs[name])
            code = as_one_region(code.rstrip().split("\n"), stub.rstrip().split("\n")) + "\n"
            draft.notes.append(f"{path} is the solution. Students get {layout.stubs[name]} in its place.")
        else:
            is_run = bool(_RUNS_PROGRAMS & self.words) and PurePosixPath(name).stem in self.words
            code = modules.with_bodies_marked(code, path, self.words, is_run, draft.notes)
            if modules.has_markers(code):
                draft.notes.append(
                    f"{path} has no markers, so its function bodies, and the variables that tests read, were "
                    "marked as the solution. Students get the rest: see the skeleton."
                )
            elif not name.endswith("__init__.py"):  # there is nothing in it to write
                draft.provided[name] = code.encode()
                return
        draft.solution[name] = code.encode()

    def _is_hidden_by_default(self, path: str) -> bool:
        said = set(words(path))
        if said & (SECRET_WORDS | PUBLIC_WORDS):
            return bool(said & SECRET_WORDS)
        if self.uses_gradescope:
            runners = (self.layout.text(each) for each in self.layout.paths if each.endswith(".py"))
            setting = re.search(r"JSONTestRunner\([^()]*?\bvisibility *= *.(\w+)", "\n".join(runners))
            return bool(setting and setting[1] != "visible")
        return not (
            self.layout.is_track or any(SECRET_WORDS.intersection(words(each)) for each in self.tests)
        )

    def _helpers_of(self, path: str, code: str) -> list[str]:
        folders = PurePosixPath(path).parents
        found = [each for each in self.helpers if each in (str(folder / "conftest.py") for folder in folders)]
        texts = [code, *(self.helpers[each] for each in found)]
        for text in texts:  # it grows, as a helper may use others
            named = set(re.findall(r"\w+", text))
            for each in [each for each in self.helpers if each not in found]:
                if PurePosixPath(each).stem in named or each.partition("/")[0] in named - {"tests", "test"}:
                    found.append(each)
                    texts.append(self.helpers[each])
        return found

    def _may_be_a_solution(self, helper: str) -> bool:
        own = {name for data in self.draft.solution.values() for name in re.findall(rb"(?m)^def (\w+)", data)}
        defines = set(re.findall(rb"(?m)^def (\w+)", self.helpers[helper].encode()))
        return bool(ORACLE_WORDS.intersection(words(helper)) or own & defines)

    def read_tests(self, path: str) -> None:
        draft, code, question = self.draft, self.tests[path], _question_for(path)
        name, is_hidden = _collectable(path, code), self._is_hidden_by_default(path)
        self.titles.setdefault(question, question.replace("_", " ").capitalize())
        self.patterns.setdefault(question, []).append(name)
        public, hidden = ("", code) if is_hidden else (code, "")
        if path.endswith(".py"):
            has_weights = self.uses_gradescope and {"weight", "partial_credit"} & self.words
            converted = convert(code, path, question, default_weight=0 if has_weights else 1)
            code, self.titles = converted.code, self.titles | converted.questions
            draft.lost += converted.lost
            if converted.has_partial_credit:
                draft.notes.append(f"{path} gives partial credit. A person enters any that it gives.")
            every = {test for test, _ in tests_in(ast.parse(code))}
            secret = every - converted.visible if is_hidden else converted.hidden
            if secret and secret != every:
                public, hidden = without_tests(code, secret, path), without_tests(code, every - secret, path)
            elif secret or (is_hidden and not every):
                public, hidden = "", code
            else:
                public, hidden = code, ""
        oracles = [each for each in self._helpers_of(path, public) if self._may_be_a_solution(each)]
        if public and oracles:
            public, hidden = "", code
            draft.notes.append(f"{path} is hidden, as it uses {listed(oracles)}, which may hold a solution.")
        if public:
            draft.public[name] = public.encode()
        if hidden:
            draft.hidden[name] = hidden.encode()

    def read_helpers(self) -> None:
        draft = self.draft
        public = {
            each for path, data in draft.public.items() for each in self._helpers_of(path, data.decode())
        }
        for path, code in self.helpers.items():
            self.taken.add(path)
            if path not in public:
                draft.hidden[path] = code.encode()
            elif path.endswith("conftest.py"):
                draft.public[path] = code.encode()
                folder = path.removesuffix("conftest.py")
                if folder and any(test.startswith(folder) for test in draft.hidden):
                    draft.hidden[path] = f"# The public one does not reach this folder.\n{code}".encode()
            else:
                draft.provided[path] = code.encode()

    def finish(self) -> None:
        layout, draft = self.layout, self.draft
        documented = [name for name, data in draft.solution.items() if b">>> " in data]
        if not self.tests:
            for name in documented:
                self.patterns.setdefault(_question_for(name), []).append(name)
                self.titles[_question_for(name)] = f"The examples in {name}"
        elif documented and not (layout.is_track or self.uses_gradescope):
            draft.notes.append(
                f"The examples in the docstrings of {listed(documented)} are not used as tests."
            )
        draft.questions = [
            Question(name, title, tests=tuple(dict.fromkeys(self.patterns.get(name, ()))))
            for name, title in self.titles.items()
        ]
        if not (self.uses_gradescope or {"points", "weight"} & self.words):
            draft.notes.append("The tests have no points, so each is worth 1 mark.")
        if self.tests and not draft.public:
            draft.notes.append(
                "Every test is hidden. To release a file of them, move it from tests_hidden/ to reference/."
            )
        docs = [layout.text(path).strip() for path in _DOCS if (layout.folder / path).is_file()]
        draft.handout = "\n\n".join(docs) + "\n" if docs else ""
        draft.requirements = requirements_in(layout.folder, ["requirements.txt"])
        if rest := [p for p in layout.paths if p not in self.taken and PurePosixPath(p).name not in _NO_USE]:
            draft.lost.append(f"Files that neither the solution nor a test names: {listed(rest)}.")


def read_solution_folder(folder: Path) -> Draft:
    layout = read_layout(folder)
    title = re.sub("[-_]", " ", folder.resolve().name).capitalize()
    draft = Draft(title, "a solution and its tests", has_own_handout=layout.is_track, counts_marks=True)
    reader = _FolderReader(layout, draft)
    reader.read_code()
    for path in layout.tests:
        reader.read_tests(path)
    reader.read_helpers()
    reader.taken |= add_data(layout, draft)
    reader.finish()
    return draft
