"""Random terms, entered in a random order, agree with a model that shares no code with Fairmark."""

import random
from datetime import timedelta
from decimal import Decimal
from fractions import Fraction
from functools import partial

import pytest
from django.db import transaction

from grader.errors import FairmarkError
from grader.gradebook.course_totals import course_totals
from grader.gradebook.entries import choose_attempt, extend
from grader.gradebook.handing_in import terms_for
from grader.gradebook.late_days import late_days_of
from grader.gradebook.marks import adjust
from tests.gradebook.term import PROF, Term, at

SEEDS = 40
STUDENTS = ("ann", "bob", "cy", "di", "ed", "flo")
START, DAY = at("2026-03-01"), 24 * 60  # the model's times are minutes from the start


def moment(minutes):
    return START + timedelta(minutes=minutes)


def typed(minutes):
    return f"{moment(minutes):%Y-%m-%d %H:%M}"


def invent(rng):
    world = {"late_days": rng.randrange(5), "assignments": {}}
    world["roster"] = {
        s: {"group": rng.choice(("", "x", "y", "z")), "section": rng.choice("AB")} for s in STUDENTS
    }
    for name in ("a1", "a2", "a3"):
        due = rng.randrange(2, 8) * DAY
        times = rng.sample([due + day * DAY + off for day in range(-1, 6) for off in (-1, 0, 1, 5, 6, 90)], 9)
        world["assignments"][name] = {
            "due": due,
            "section B": due + rng.choice((0, -DAY, DAY, 2 * DAY)),
            "policy": {
                "grace_minutes": rng.choice((0, 5)),
                "penalty_percent": rng.choice((0, 2, 10, 10, 40)),
                "penalty_per": rng.choice(("day", "day", "hour")),
                "max_days_late": rng.choice((None, None, 0, 2)),
                "attempt": rng.choice(("latest", "best")),
                "late_days_allowed": rng.choice((None, None, 0, 1)),
                "max_attempts": rng.choice((None, None, 2)),
                "group_size": rng.choice((1, 2, 3)),
            },
            "attempts": [(time, rng.choice(STUDENTS), rng.randrange(11)) for time in times],
            "extensions": {s: due + rng.randrange(4) * DAY for s in rng.sample(STUDENTS, 2)},
            "adjustments": {rng.choice(STUDENTS): rng.choice((-3, 2))},
            "chosen": rng.choice((None, None, times[0])),
        }
    return world


def model(world, student):
    """Each assignment's total, and the late days that are left."""
    roster, left, totals = world["roster"], world["late_days"], {}

    def group(a):
        named = [s for s in STUDENTS if roster[s]["group"] and roster[s]["group"] == roster[student]["group"]]
        return named if 0 < len(named) <= a["policy"]["group_size"] else [student]

    def usual(a):
        return max(a["section B"] if roster[s]["section"] == "B" else a["due"] for s in group(a))

    def deadline(a):
        return max(usual(a), *(a["extensions"].get(s, 0) for s in group(a)))

    def cost(a, time):
        """The least percentage that can be lost, and the fewest late days that give it."""
        rules, options = a["policy"], []
        for spent in range(left + 1):
            over = max(0, time - deadline(a) - spent * DAY - rules["grace_minutes"])
            days, hours = -(-over // DAY), -(-over // 60)
            percent = rules["penalty_percent"] * (days if rules["penalty_per"] == "day" else hours)
            if rules["max_days_late"] is not None and days > rules["max_days_late"]:
                percent = 100
            if rules["late_days_allowed"] is None or spent <= rules["late_days_allowed"]:
                options.append((min(percent, 100), spent))
        return min(options)

    for name, a in sorted(world["assignments"].items(), key=lambda pair: (usual(pair[1]), pair[0])):
        own = sorted(attempt for attempt in a["attempts"] if attempt[1] in group(a))
        own = [each for each in own if each[0] == a["chosen"]] or own[: a["policy"]["max_attempts"]]
        own = [each for each in own if cost(a, each[0])[0] < 100] or own
        if not own:
            totals[name] = None
            continue
        marks = [Fraction(passes * (100 - cost(a, time)[0]), 100) for time, _, passes in own]
        total = max(marks) if a["policy"]["attempt"] == "best" else marks[-1]
        totals[name] = min(max(total + a["adjustments"].get(student, 0), 0), 10)
        left -= cost(a, own[-1][0])[1]
    return totals, left


def enter(term, world, rng):
    """The roster's groups, the rules and every decision go in at any point among the hand-ins."""

    def hand_in(name, time, student, passes):
        attempt = term.hand_in(name, student, moment(time), passes)
        if time == world["assignments"][name]["chosen"]:
            choose_attempt(term[name], student, attempt.id, PROF)

    def give_extension(name, student, until):
        try:
            extend(term[name], student, typed(until), PROF)
        except FairmarkError as error:  # it would shorten, so the model gives it no effect either
            assert "before the class's own deadline" in str(error)

    term.enrol(**{student: {} for student in STUDENTS})
    steps = [partial(term.enrol, **world["roster"]), partial(term.set_course, late_days=world["late_days"])]
    for name, a in world["assignments"].items():
        term.set(name, due=typed(0))
        rules = {"due": typed(a["due"]), "due_by_section": {"B": typed(a["section B"])}, **a["policy"]}
        steps.append(partial(term.set, name, **rules))
        steps += [partial(hand_in, name, *attempt) for attempt in a["attempts"]]
        steps += [partial(give_extension, name, *pair) for pair in a["extensions"].items()]
        for student, marks in a["adjustments"].items():
            steps.append(lambda n=name, s=student, m=marks: adjust(term[n], s, Decimal(m), PROF))
    rng.shuffle(steps)
    for step in steps:
        step()


@pytest.mark.parametrize("desk", ["sqlite"], indirect=True)
def test_totals_and_late_days_agree_with_the_model(term, tmp_path):
    spent_some = shared_some = 0
    for seed in range(SEEDS):
        rng = random.Random(seed)
        world = invent(rng)
        with transaction.atomic():
            enter(term := Term(tmp_path / str(seed)), world, rng)
            grades = {name: term.grades(name) for name in world["assignments"]}
            rows = course_totals([term[name] for name in grades]).rows
            assert [row.student for row in rows] == list(STUDENTS)
            for row in rows:
                totals, left = model(world, row.student)
                assert {name: grades[name][row.student].total for name in grades} == totals, seed
                assert {name: cell.total for name, cell in row.cells.items()} == totals, seed
                assert row.late_days_left == left, seed
                spent_some += left < world["late_days"]
                shared_some += any(grades[name][row.student].partners for name in grades)
            account = late_days_of(term["a1"].course, "ann")
            assert account.left == model(world, "ann")[1]
            assert terms_for(term["a2"], "ann").late_days_spent == account.spent.get("a2", 0)
            transaction.set_rollback(True)
    assert spent_some > SEEDS and shared_some > SEEDS
