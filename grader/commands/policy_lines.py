"""How the commands describe an assignment's rules, and how they bear on a student."""

from collections.abc import Iterator

from grader.commands.progress import say
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.compute_grades import compute_grade, compute_grades_of
from grader.gradebook.grades import Grade
from grader.gradebook.groups import group_of
from grader.gradebook.handing_in import attempts_of
from grader.gradebook.late_days import late_days_of
from grader.reports.wording import duration, moment, plural, shown, total_or_state


def rule_lines(record: AssignmentRecord) -> Iterator[str]:
    rules, late_days = record.spec.policy, record.course.spec.late_days
    if record.opens:
        yield f"It opens {moment(record.opens)}."
    if record.due:
        grace = plural(rules.grace_minutes, "minute")
        yield f"Due {moment(record.due)} ({record.zone}), with {grace} of grace."
        for section, due in record.schedule.sections.items():
            yield f"For section {section}, it is due {moment(due)}."
        yield f"Each {rules.penalty_per} begun after that costs {shown(rules.penalty_percent)}% of the marks."
        if rules.max_days_late is not None:
            yield f"Work more than {plural(rules.max_days_late, 'day')} late earns nothing."
        if late_days and rules.has_penalty:
            allowed = rules.spendable(late_days)
            yield f"Late days: each student has {late_days} for the course, and can spend {allowed} here."
    else:
        yield "There is no deadline. Set `due` under `policy` in assignment.yaml."
    among = f", of the first {rules.max_attempts}" if rules.max_attempts else ""
    yield f"The {rules.attempt} attempt counts{among}."
    if rules.group_size > 1:
        yield f"Groups have up to {rules.group_size} members."


def attempt_lines(record: AssignmentRecord, student: str) -> Iterator[str]:
    grade = compute_grade(record, student, detail=False)
    yield total_line(grade)
    for number, attempt in enumerate(attempts_of(record, student), 1):
        alone = compute_grade(record, student, attempt.id, detail=False)
        when = moment(alone.lateness.submitted) if alone.lateness.submitted else "time unknown"
        tested = f"{shown(alone.auto_marks, alone.auto_out_of)}/{shown(alone.auto_out_of)} from the tests"
        said = [when, f"by {alone.handed_in_by}", "not graded yet" if attempt.pending else tested]
        if alone.lateness.penalty:
            said.append(f"less {shown(alone.lateness.penalty * 100)}%")
        yield f"  attempt {number}: {', '.join(said)}{' (counts)' if attempt.id == grade.attempt else ''}"
    if (account := late_days_of(record.course, student)).budget:
        spent = "".join(f" {name} took {days}." for name, days in account.spent.items())
        yield f"Late days left: {account.left} of {account.budget}.{spent}"


def show_total(record: AssignmentRecord, student: str) -> None:
    """With their partners', which may have moved too."""
    for grade in compute_grades_of(record, group_of(record, student).members, detail=False):
        say(total_line(grade))


def total_line(grade: Grade) -> str:
    return f"{grade.student}: {'; '.join([total_or_state(grade), *particulars(grade)])}"


def particulars(grade: Grade) -> list[str]:
    late, said = grade.lateness, []
    if late.extended and late.due:
        said.append(f"extended to {moment(late.due)}")
    if late.late_by:
        spent = f"{plural(late.late_days, 'late day')} and " if late.late_days else ""
        said.append(f"{duration(late.late_by)} late, which costs {spent}{shown(late.penalty * 100)}%")
    if late.needs_time and late.submitted:
        said.append("their late days are unknown until `fairmark times` has timed their earlier work")
    elif late.needs_time:
        said.append("late according to the LMS, so it needs a time from `fairmark times`")
    elif late.due and grade.handed_in and not late.submitted:
        said.append("time of hand-in unknown, so not late")
    if grade.chosen:
        said.append("staff chose the attempt")
    if mark := grade.adjustment:
        said.append(f"adjusted by {shown(mark.marks)} ({mark.by}: {mark.comment})")
    if grade.override:
        said.append(f"overridden by {grade.override.by}: {grade.override.comment}")
    if grade.held:
        said.append("held back")
    return said
