"""Invented downloads in each format, both zipped and unpacked."""

import io
import tarfile
from datetime import UTC, datetime

import pytest

from grader.errors import FairmarkError
from grader.files import write_folder
from grader.intake.downloads import ONE_STUDENT, read_download
from grader.intake.people import Member
from tests.intake.invented import tarred, zipped

A, B, C = b"a = 1\n", b"b = 22\n", b"c = 333\n"
MIRA = Member("mvoss", "Mira Voss", "mira@example.edu", {"username": "mvoss", "group": "Team Red"})
ZOE = Member("zoneil", "Zoë O'Neil", "zoe@example.edu", {"username": "zoneil", "group": "Team Red"})
OTHER_MIRA = Member("mvoss2", "Mira Voss", "voss@example.edu")


@pytest.fixture(params=["folder", "zip"])
def read(request, tmp_path):
    def read(files, name="lab1", **options):
        if request.param == "folder":
            write_folder(path := tmp_path / name, files)
        else:
            (path := tmp_path / f"{name}.zip").write_bytes(zipped(files))
        return read_download(path, ["toy.py"], **options)

    return read


def files_of(download):
    return {submission.student: submission.read().files for submission in download.submissions}


def moodle(*people):
    return {f"{who}_assignsubmission_file/toy.py": who.encode() for who in people}


def test_a_folder_archive_or_file_for_each_student(read):
    download = read(
        {
            "Ana Li/toy.py": A,
            "bo.v2.zip": zipped({"toy.py": B}),
            "cy.tar.gz": tarred({"work/toy.py": C}),
            "di.py": A,
            "di.pdf": B,
            "ed_toy.py": C,
            "roster.csv": b"",
            "toy.py": b"the skeleton",
            ".DS_Store": b"",
        }
    )
    assert files_of(download) == {
        "Ana Li": {"toy.py": A},
        "bo.v2": {"toy.py": B},
        "cy": {"work/toy.py": C},
        "di": {"di.pdf": B, "di.py": A},
        "ed": {"ed_toy.py": C},
    }
    assert [line.split()[0] for line in download.unclaimed] == ["roster.csv", "toy.py"]
    assert download.notes == ["Left out as litter: .DS_Store."]


@pytest.mark.parametrize("ending", [".lisp", ".m", ".ml", ".scm", ".swift"])
def test_a_file_in_any_known_language_is_a_students_work(tmp_path, ending):
    write_folder(tmp_path, {f"ana{ending}": b"1", f"ben{ending}": b"2"})
    download = read_download(tmp_path, [f"add{ending}"])
    assert [each.student for each in download.submissions] == ["ana", "ben"]


def test_a_corrupt_archive_costs_only_its_owner(read):
    download = read({"a.zip": zipped({"toy.py": A}), "b.zip": zipped({"toy.py": B})[:40], "c/toy.py": C})
    assert [bool(submission.read().refused) for submission in download.submissions] == [False, True, False]


def test_a_folder_and_an_archive_of_one_name_are_both_kept(read):
    download = read({"a/toy.py": A, "a.zip": zipped({"toy.py": B}), "c/toy.py": C})
    assert files_of(download)["a"] == {"a.zip/toy.py": B, "toy.py": A}


def test_ids_can_name_folders_on_any_system(tmp_path):
    path = tmp_path / "class.zip"
    path.write_bytes(zipped({f"{name}/toy.py": A for name in ("Al", "al", "a<b", "a_b", "NUL")}))
    download = read_download(path, ["toy.py"])
    ids = {submission.name: submission.student for submission in download.submissions}
    assert ids == {"Al": "Al", "al": "al-2", "a<b": "a_b-2", "a_b": "a_b", "NUL": "_NUL"}


def test_a_path_that_escapes_never_reaches_another_student(tmp_path):
    path = tmp_path / "class.zip"
    path.write_bytes(zipped({"a/toy.py": A, "a/../b/toy.py": A, "b/toy.py": B, "../b/toy.py": C, "/x.py": C}))
    download = read_download(path, ["toy.py"])
    assert files_of(download) == {"a": {"toy.py": A}, "b": {"toy.py": B}}
    assert [len(submission.read().refused) for submission in download.submissions] == [1, 0]
    assert len(download.unclaimed) == 2


def test_a_linked_student_folder_is_refused(tmp_path):
    write_folder(tmp_path, {"a/toy.py": A})
    (tmp_path / "b").symlink_to(tmp_path / "a")
    work = read_download(tmp_path, ["toy.py"]).submissions[1].read()
    assert (work.files, work.refused) == ({}, ("b was refused: it is a link, not a file.",))


def test_git_clones_have_no_time_and_are_matched_by_login(read):
    clones = {f"lab1-{who}/{path}": A for who in ("mvoss", "zoneil") for path in ("toy.py", ".git/HEAD")}
    download = read(clones, roster=[MIRA, ZOE])
    assert files_of(download) == {"mvoss": {"toy.py": A}, "zoneil": {"toy.py": A}}
    assert [submission.submitted for submission in download.submissions] == [None, None]


@pytest.mark.parametrize(
    "files",
    [
        {"toy.py": A, "helper.py": B, "results_1_2_a.csv": C},
        {"Toy (1).py": A, "old/toy.py": B, "backup/toy.py": B},
        {"src/toy.py": A, "docs/report.pdf": B},
        {"mine.py": A, "report.pdf": B},
    ],
)
def test_one_students_work(read, files):
    download = read(files, "ana", roster=[MIRA])
    assert (download.format, files_of(download), download.absent) == (ONE_STUDENT, {"ana": files}, [])


def test_one_file_and_a_named_student(tmp_path):
    write_folder(tmp_path, {"ana.py": A, "x/toy.py": B})
    assert files_of(read_download(tmp_path / "ana.py", ["toy.py"])) == {"ana": {"ana.py": A}}
    download = read_download(tmp_path, ["toy.py"], [MIRA], student="Mira Voss")
    assert files_of(download) == {"mvoss": {"ana.py": A, "x/toy.py": B}}


def test_a_class_of_one_keeps_its_students_name(read):
    assert files_of(read({"ana/project/toy.py": A}, "submissions")) == {"ana": {"project/toy.py": A}}


def test_a_students_two_versions_are_not_two_students(tmp_path):
    write_folder(tmp_path, {"ana/first/toy.py": A, "ana/second/toy.py": B})
    assert [*files_of(read_download(tmp_path, ["toy.py"]))] == ["ana"]
    (tmp_path / "ana").rename(tmp_path / "submissions")
    assert [*files_of(read_download(tmp_path, ["toy.py"]))] == ["first", "second"]


def test_the_end_of_a_name_is_not_a_login(read):
    download = read({"ana-mvoss/toy.py": A, "ana-li/toy.py": B}, roster=[MIRA])
    assert [*files_of(download)] == ["ana-li", "ana-mvoss"]


def test_a_students_entries_do_not_count_against_the_download(tmp_path, monkeypatch):
    monkeypatch.setattr("grader.intake.downloads.MAX_DOWNLOAD_ENTRIES", 3)
    files = {"a.zip": zipped(dict.fromkeys("abcdef", A)), "b/toy.py": B}
    (path := tmp_path / "class.zip").write_bytes(zipped(files, method=0))
    assert [*files_of(read_download(path, ["toy.py"]))] == ["a", "b"]


def test_a_report_sent_later_does_not_hide_a_refusal(read):
    start = "Lab_al_attempt_2026-12-04-15-07"
    download = read({f"{start}-00_work.zip": b"bad", f"{start}-30_report.pdf": A})
    assert download.submissions[-1].read().refused


def test_wrappers_around_a_download(read, tmp_path):
    assert [*files_of(read({"new/all.zip": zipped(moodle("Al B_1", "Cy D_2"))}))] == ["al-b", "cy-d"]
    (path := tmp_path / "all.tgz").write_bytes(tarred({"week1/a/toy.py": A, "week1/b/toy.py": B}))
    assert files_of(read_download(path, ["toy.py"])) == {"a": {"toy.py": A}, "b": {"toy.py": B}}


@pytest.mark.parametrize(("name", "cause"), [("no", "no file"), ("bad.zip", "damaged"), ("d", "notes.txt")])
def test_a_download_with_nothing_to_read(tmp_path, name, cause):
    write_folder(tmp_path, {"bad.zip": b"PK nonsense", "d/notes.txt": A})
    with pytest.raises(FairmarkError, match=cause):
        read_download(tmp_path / name, ["toy.py"])


@pytest.mark.parametrize("joint", ["/", "_/", "_"])
def test_moodle(read, joint):
    download = read(
        {
            f"Zoë O'Neil_417_assignsubmission_file{joint}my_toy.py": A,
            f"Zoë O'Neil_417_assignsubmission_onlinetext{joint}onlinetext.html": B,
            f"Anne-Marie Li_418_assignsubmission_file{joint}work.zip": zipped({"toy.py": C}),
            "stray.txt": A,
        }
    )
    assert files_of(download) == {
        "anne-marie-li": {"toy.py": C},
        "zoe-o-neil": {"my_toy.py": A, "onlinetext.html": B},
    }
    assert [(s.name, s.lms_ids, s.group) for s in download.submissions] == [
        ("Anne-Marie Li", {"moodle": "418"}, ""),
        ("Zoë O'Neil", {"moodle": "417"}, ""),
    ]
    assert len(download.unclaimed) == 1


def test_blind_moodle_in_any_language_names_nobody_absent(read):
    download = read(moodle("Teilnehmer_7", "Teilnehmer_8"), roster=[MIRA])
    assert {s.student: s.name for s in download.submissions} == {
        f"teilnehmer-{n}": f"Teilnehmer {n}" for n in "78"
    }
    assert download.absent == []


def test_a_moodle_group_goes_to_its_members_on_the_roster(read):
    download = read(moodle("Team Red_12", "Default group"), roster=[MIRA, ZOE])
    assert [(s.student, s.group, s.lms_ids) for s in download.submissions] == [
        ("default-group", "Default group", {}),
        ("mvoss", "Team Red", {}),
        ("zoneil", "Team Red", {}),
    ]


def test_older_moodle_repeats_a_group_for_each_member(read):
    people = {"Team-1-Mira Voss_1": A, "Team-1-Anne-Marie Li_2": A, "Blue-Cy Ng_3": B}
    download = read({f"{who}_assignsubmission_file_/toy.py": data for who, data in people.items()})
    assert {s.name: s.group for s in download.submissions} == {
        "Mira Voss": "Team-1",
        "Anne-Marie Li": "Team-1",
        "Cy Ng": "Blue",
    }


def test_namesakes_are_kept_apart_and_never_guessed(read):
    download = read(moodle("Mira Voss_1", "Mira Voss_2"), roster=[MIRA, OTHER_MIRA, ZOE])
    assert [*files_of(download)] == ["mira-voss-1", "mira-voss-2"]
    assert sum("mvoss or mvoss2" in note for note in download.notes) == 2
    assert download.absent == [ZOE]


def test_two_of_one_name_cannot_both_be_the_rosters_one(read):
    assert [*files_of(read(moodle("Mira Voss_1", "Mira Voss_2"), roster=[MIRA]))] == [
        "mira-voss-1",
        "mira-voss-2",
    ]


def test_participant_numbers_on_the_roster_settle_namesakes(read):
    roster = [Member(f"m{n}", "Mira Voss", ids={"participant": n}) for n in "12"]
    assert files_of(read(moodle("Mira Voss_1", "Mira Voss_2"), roster=roster))["m2"] == {
        "toy.py": b"Mira Voss_2"
    }


@pytest.mark.parametrize(("first", "roster"), [("mira-voss", []), ("mvoss", [MIRA])])
def test_a_later_namesake_does_not_take_over_a_recorded_id(read, first, roster):
    options = {"roster": roster, "seen": {first: {"moodle": "1"}}}
    assert first not in files_of(read(moodle("Mira Voss_2"), **options))
    both = files_of(read(moodle("Mira Voss_1", "Mira Voss_2"), **options))
    assert (len(both), both[first]) == (2, {"toy.py": b"Mira Voss_1"})


def test_canvas(read):
    download = read(
        {
            "vossmira_LATE_5021_88310_toy-1.py": A,
            "vossmira_LATE_5021_88311_utils-0a1b2c3d-0a1b-0a1b-0a1b-0a1b2c3d4e5f.py": B,
            "vossmira_LATE_5021_text.html": C,
            "team_1_5022_88312_2026_toy.py": A,
            "LATE_anon_x7Ab2_88313_toy.py": B,
        },
        roster=[MIRA],
    )
    assert files_of(download) == {
        "anon-x7Ab2": {"toy.py": B},
        "mvoss": {"text.html": C, "toy.py": A, "utils.py": B},
        "team-1-5022": {"2026_toy.py": A},
    }
    assert download.submissions[1].lms_ids == {"canvas": "5021"}
    assert [submission.late for submission in download.submissions] == [True, True, False]


def test_the_names_of_a_second_upload_to_canvas_are_put_back(read):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as tar:
        entry = tarfile.TarInfo("toy.py")
        entry.size = len(A)
        tar.addfile(entry, io.BytesIO(A))
    opens = b"open('level-1.txt')"
    download = read(
        {
            "ana_5021_88310_work.tar-1.gz": packed.getvalue(),
            "ben_5022_88311_toy-2.py": opens,
            "ben_5022_88312_words-1.txt": B,
            "ben_5022_88313_Makefile-1": B,
            "ben_5022_88314_level-1.txt": C,
        }
    )
    assert files_of(download) == {
        "ana-5021": {"toy.py": A},
        "ben-5022": {"toy.py": opens, "words.txt": B, "Makefile": B, "level.txt": C, "level-1.txt": C},
    }


def test_a_name_does_not_outweigh_a_different_canvas_id(read):
    roster = [Member("m", "Mira Voss", ids={"canvas": "9"}), Member("z", "Zoe Married", ids={"canvas": "7"})]
    download = read({"vossmira_5021_1_toy.py": A, "oneilzoe_7_2_toy.py": B}, roster=roster)
    assert files_of(download) == {"vossmira-5021": {"toy.py": A}, "z": {"toy.py": B}}


def test_blackboard(read):
    download = read(
        {
            "Lab_1_m_voss_attempt_2026-12-04-15-07-33.txt": b"Name: Mira Voss (m_voss)\r\nAssignment: Lab_1",
            "Lab_1_m_voss_attempt_2026-12-04-15-07-33_toy.py": A,
            "Lab_1_m_li_attempt_2026-12-05-09-00-00_toy.py": C,
            "Lab_1_m_li_attempt_2026-12-03-09-00-00_toy.py": B,
        }
    )
    assert [(s.student, s.name, s.submitted, s.read().files["toy.py"]) for s in download.submissions] == [
        ("m_li", "m_li", datetime(2026, 12, 3, 9), B),
        ("m_li", "m_li", datetime(2026, 12, 5, 9), C),
        ("m_voss", "Mira Voss", datetime(2026, 12, 4, 15, 7, 33), A),
    ]


def test_brightspace_attempts_add_up_but_old_code_does_not_outlive_new(read):
    download = read(
        {
            "5021-9042 - Mira Voss - Dec 4, 2026 307 PM/toy.py": A,
            "5021-9042 - Mira Voss - Dec 10, 2026 1207 AM - report.pdf": B,
            "5021-9042 - Mira Voss - Dec 10, 2026 1130 AM/fixed.py": C,
            "index.html": b"",
        }
    )
    assert [(s.submitted, s.read().files) for s in download.submissions] == [
        (datetime(2026, 12, 4, 15, 7), {"toy.py": A}),
        (datetime(2026, 12, 10, 0, 7), {"toy.py": A, "report.pdf": B}),
        (datetime(2026, 12, 10, 11, 30), {"fixed.py": C, "report.pdf": B}),
    ]
    assert download.unclaimed == []


def test_brightspace_attempts_in_unknown_order_are_both_kept(read):
    download = read({f"1-2 - Al B - {day} déc. 2026 1507/toy.py": day.encode() for day in ("4", "10")})
    [submission] = download.submissions
    assert (submission.submitted, sorted(submission.read().files.values())) == (None, [b"10", b"4"])
    assert "time that cannot be read" in download.notes[0]


METADATA = b"""---
submission_1:
  :submitters:
  - :name: M. Voss
    :sid: '007'
    :email: Mira@example.edu
  - :name: Cy Ng
    :sid:
    :email: cy@example.edu
  :created_at: &1 2026-12-04 15:07:33.000000000 Z
  :history:
  - :created_at: 2020-01-01 00:00:00.000000000 Z
submission_2:
  :submitters:
  - :name: No
    :email: no@example.edu
  :created_at: *1
"""


def test_gradescope(read):
    files = {f"export/submission_{n}/toy.py": data for n, data in enumerate((A, B, C), 1)}
    download = read(files | {"export/submission_metadata.yml": METADATA}, roster=[MIRA])
    assert files_of(download) == {
        "cy@example.edu": {"toy.py": A},
        "mvoss": {"toy.py": A},
        "no@example.edu": {"toy.py": B},
    }
    assert {s.submitted for s in download.submissions} == {datetime(2026, 12, 4, 15, 7, 33, tzinfo=UTC)}
    assert [line.split()[0] for line in download.unclaimed] == ["submission_3"]


def test_a_forgotten_helper_joins_the_code_that_it_helps(read):
    code, helper = b"def is_latin(): pass", b"def rows(): pass"
    start = "Lab_ana_attempt_2026-12-04-15"
    download = read({f"{start}-00-00_toy.py": code, f"{start}-05-00_helper.py": helper})
    assert files_of(download) == {"ana": {"toy.py": code, "helper.py": helper}}


def test_a_stray_skeleton_does_not_make_a_class_one_student(read):
    download = read({"ana.py": A, "bob.py": B, "toy.py": C}, name="submissions")
    assert files_of(download) == {"ana": {"ana.py": A}, "bob": {"bob.py": B}}


def test_a_folder_for_each_question_is_one_students_work(tmp_path):
    write_folder(tmp_path / "ana", files := {"q1/q1.py": A, "q2/q2.py": B})
    assert files_of(read_download(tmp_path / "ana", ["q1.py", "q2.py"])) == {"ana": files}


def test_a_canvas_groups_work_goes_to_every_member(read):
    roster = [Member("mvoss", "Mira Voss", ids={"canvas": "5021", "group": "Team Red"}), ZOE]
    download = read({"teamred_5021_88310_toy.py": A}, roster=roster)
    assert files_of(download) == {"mvoss": {"toy.py": A}, "zoneil": {"toy.py": A}}


@pytest.mark.parametrize(
    ("wanted", "files", "found"),
    [
        (["sum.c"], {"ana.c": A, "ben_sum.c": B}, {"ana": {"ana.c": A}, "ben": {"ben_sum.c": B}}),
        (["Main.java"], {"Main.java": A, "Node.java": B}, {"work": {"Main.java": A, "Node.java": B}}),
        (["geo/area.py"], {"geo/area.py": A, "tests/t.py": B}, {"work": {"geo/area.py": A, "tests/t.py": B}}),
    ],
)
def test_other_languages_and_packages_are_told_from_students(tmp_path, wanted, files, found):
    write_folder(tmp_path / "work", files)
    assert files_of(read_download(tmp_path / "work", wanted)) == found


def test_a_header_sent_later_does_not_replace_its_c_file(read):
    attempts = {"Hw_mv_attempt_2026-12-04-15-07-00_list.c": A, "Hw_mv_attempt_2026-12-04-16-07-00_list.h": B}
    assert read(attempts).submissions[-1].read().files == {"list.c": A, "list.h": B}
