"""Invented submissions with known marks: small edits of the reference, listed in samples.yaml."""

from decimal import Decimal, InvalidOperation
from typing import Literal, NamedTuple

from msgspec import field

from grader.course.assignment import Assignment, Course
from grader.course.reading import read_settings
from grader.course.settings import Id, Settings
from grader.course.skeleton import skeleton
from grader.errors import FairmarkError, suggest
from grader.files import Files, read_folder
from grader.intake.submission import Work
from grader.validate.editing import code_of, with_code

Expected = Decimal | Literal["review"]


class Edit(Settings, frozen=True):
    file: str
    old: str = ""
    new: str = ""
    append: str = ""


class Recipe(Settings, frozen=True):
    name: Id
    about: str = ""
    edits: tuple[Edit, ...] = ()
    rename: dict[str, str] = field(default_factory=dict)
    remove: tuple[str, ...] = ()
    expect: dict[str, str] = field(default_factory=dict)
    hint: str = ""
    demo: bool = False


class Sample(NamedTuple):
    name: str
    about: str
    work: Work
    expect: dict[str, Expected]  # a question that is left out must get full marks
    hint: str = ""  # words from a hint that it must be shown
    demo: bool = False  # one of the few that `fairmark demo` grades


def reference_sample(assignment: Assignment) -> Sample:
    return Sample("reference", "The instructor's solution.", Work(assignment.solution), {})


def skeleton_sample(assignment: Assignment) -> Sample:
    earns = assignment.spec.skeleton_earns
    expect: dict[str, Expected] = {q.id: earns.get(q.id, Decimal(0)) for q in assignment.spec.questions}
    return Sample("skeleton", "What students start from, unchanged.", Work(skeleton(assignment)), expect)


def _take(files: Files, name: str) -> bytes:
    if name not in files:
        raise ValueError(f"there is no file {name!r}. {suggest(name, files)}")
    return files.pop(name)


def _edited(data: bytes, edit: Edit) -> bytes:
    texts = code_of(edit.file, data)
    if not edit.old and not edit.append:
        raise ValueError(f"an edit of {edit.file} needs `old` and `new`, or `append`.")
    if edit.old:
        if (count := sum(text.count(edit.old) for text in texts)) != 1:
            raise ValueError(f"{edit.old!r} must occur once in {edit.file}, but occurs {count} times.")
        texts = [text.replace(edit.old, edit.new) for text in texts]
    return with_code(edit.file, [*texts, edit.append] if edit.append else texts)


def _expected(recipe: Recipe, assignment: Assignment) -> dict[str, Expected]:
    ids = [question.id for question in assignment.spec.questions]
    for id in recipe.expect.keys() - ids:
        raise ValueError(f"expect: there is no question {id!r}. {suggest(id, ids)}")
    try:
        return {id: "review" if text == "review" else Decimal(text) for id, text in recipe.expect.items()}
    except InvalidOperation:
        raise ValueError("expect: give each question a number, or `review`.") from None


def load_samples(course: Course, assignment: Assignment) -> list[Sample]:
    folder = course.root / "tests_hidden" / assignment.name
    path = folder / "samples.yaml"
    samples: dict[str, Sample] = {}
    for recipe in read_settings(path, list[Recipe]) if path.exists() else ():
        files = assignment.solution | read_folder(folder / "samples" / recipe.name)
        try:
            if recipe.name in (*samples, "reference", "skeleton"):
                raise ValueError("that name is taken.")
            for edit in recipe.edits:
                files[edit.file] = _edited(_take(files, edit.file), edit)
            for name in recipe.remove:
                _take(files, name)
            files |= {new: _take(files, old) for old, new in recipe.rename.items()}
            expect = _expected(recipe, assignment)
            samples[recipe.name] = Sample(
                recipe.name, recipe.about, Work(files), expect, recipe.hint, recipe.demo
            )
        except ValueError as error:
            raise FairmarkError(f"{path}: {recipe.name}: {error}") from None
    return list(samples.values())
