import pytest

from grader.intake.people import Clues, Member, Roster

CLASS = Roster(
    [
        Member("20260417", "Mira Voss", "mira@x.edu", {"id": "20260417", "canvas": "41"}),
        Member("ben", "Ben Okoro", ids={"moodle": "7"}),
        Member("li1", "Li Wei"),
        Member("li2", "Wei Li"),
    ]
)


@pytest.mark.parametrize(
    "cell", ["20260417.0", "20260417,00", "'20260417", "#020260417", "20,260,417", "20 260 417", " MIRA "]
)
def test_an_id_is_matched_as_a_spreadsheet_saved_it(cell):
    assert CLASS.match(Clues(logins=[cell])).member.student == "20260417"


@pytest.mark.parametrize(
    ("clues", "student"),
    [
        (Clues("Voss, Mira"), "20260417"),
        (Clues("Mimi", ["20260417"]), "20260417"),
        (Clues("Li Wei", ["li2"]), "li2"),
        (Clues("", ["", "ben"], {"canvas": ""}), "ben"),
        (Clues(lms_ids={"moodle": "7.0"}), "ben"),
    ],
)
def test_one_sure_clue_is_enough(clues, student):
    assert CLASS.match(clues).member.student == student


@pytest.mark.parametrize(
    ("clues", "cause"),
    [
        (Clues("Ben Okoro", ["20260417.0"]), "its id is 20260417's, but the name 'Ben Okoro' is ben's"),
        (Clues("Ben Okoro", lms_ids={"canvas": "41"}), "but the name"),
        (Clues("", ["ben", "mira@x.edu"]), "any of ben, 20260417"),
        (Clues("Li Wei"), "any of li1, li2"),
        (Clues("Mira Voss", ["20260418"]), "its id or email address is not"),
        (Clues("Mira Voss", ["mira@y.edu"]), "its id or email address is not"),
        (Clues("Ben Okoro", ["ben"], {"moodle": "8"}), "number in the LMS"),
    ],
)
def test_clues_that_disagree_are_refused(clues, cause):
    match = CLASS.match(clues)
    assert match.member is None and cause in match.doubt


def test_a_stranger_is_nobody():
    assert CLASS.match(Clues("Zed", ["zed@x.edu"])).candidates == []


def test_of_two_rows_for_one_person_only_a_surer_one_counts():
    rows = [Clues("Ben Okoro"), Clues(logins=["ben"]), Clues("Mira Voss"), Clues("Voss Mira")]
    assert [m.member and m.member.student for m in CLASS.match_each(rows)] == [None, "ben", None, None]
