"""From an invented, untidy Moodle class to uploaded marks: grade, mark, extend, correct, regrade, export."""

from pathlib import Path
from zipfile import ZipFile

import pytest
from openpyxl import load_workbook

from tests.gradebook.desk import HIDDEN, read_csv, write_csv
from tests.intake.invented import zipped
from tests.support import RIGHT, WRONG, write

ON_TIME, LATE = "Friday, 4 December 2026, 3:07 PM", "Sunday, 6 December 2026, 9:30 AM"
PEOPLE = {
    "411": ("Mira Voss", ON_TIME),
    "412": ("Mira Voss", ON_TIME),
    "413": ("José Núñez", LATE),
    "414": ("Li Wei", LATE),
    "415": ("Dana Roy", ON_TIME),
    "416": ("Omar Said", "-"),
    "417": ("Tess Bell", ON_TIME),
}
ROSTER = """Invented class, autumn 2026;;

Username;First name;Last name
mvoss1;Mira;Voss
mvoss2;Mira;Voss
jnunez;José;Núñez
lwei;Li;Wei
droy;Dana;Roy
osaid;Omar;Said
tbell;Tess;Bell
"""


def folder(number):
    return f"{PEOPLE[number][0]}_{number}_assignsubmission_file"


def download():
    demo = "print(is_latin(eval(input())))\n"
    return zipped(
        {
            f"{folder('411')}/toy.py": RIGHT + demo,
            f"{folder('411')}/q2.txt": "It is quadratic.",
            f"{folder('412')}/Toy (1).py": WRONG,
            f"{folder('413')}/work.zip": zipped(
                {"a1/toy.py": RIGHT.encode("utf-16"), "__MACOSX/a1/._toy.py": b"\0"}
            ),
            f"{folder('414')}/src/toy.py.txt": "\ufeff" + RIGHT.replace("\n", "\r\n"),
            f"{folder('415')}/work.zip": b"PK\x03\x04 cut short",
            f"{folder('417')}/toy.py": WRONG + "# Rows are enough.\n",
            **{f"{folder(number)}/q2.txt": "It is cubic." for number in ("412", "413", "414", "417")},
            "note to self.txt": "Chase Omar.",
            ".DS_Store": b"\0",
        }
    )


def worksheet():
    return [
        {
            "Identifier": f"Participant {number}",
            "Full name": name,
            "Status": "No submission" if time == "-" else "Submitted for grading",
            "Grade": "",
            "Maximum grade": "25.00",
            "Grade can be changed": "Yes",
            "Last modified (submission)": time,
            "Last modified (grade)": "-",
            "Feedback comments": "",
        }
        for number, (name, time) in PEOPLE.items()
    ]


@pytest.mark.docker
def test_from_a_moodle_download_to_uploaded_marks(desk):
    def export():
        desk("export", "toy", "--format", "moodle", "--worksheet", "worksheet.csv", "--out", "upload.csv")
        return {
            row["Identifier"][-3:]: row["Grade"] and float(row["Grade"]) for row in read_csv("upload.csv")
        }

    desk.add_written()
    column, row = "[[3, 1, 2], [3, 1, 2], [1, 2, 3]]", "[[3, 3, 2], [3, 1, 2], [1, 2, 3]]"
    desk.edit(HIDDEN, column, row)  # a slip: the test of columns can be passed by checking rows
    write(".", {"download.zip": download(), "roster.csv": ROSTER.encode("cp1252")})
    write_csv("worksheet.csv", worksheet())

    said = desk("grade", "toy", "download.zip", "--out", "out", "--roster", "roster.csv", "-j", 2)
    assert "note to self.txt was given to nobody" in said
    assert "nothing handed in: osaid." in said
    assert desk.reported["droy"] == ("needs_review", "")
    assert set(export().values()) == {""}  # the written part is not marked yet

    desk("sheet", "toy", "--out", "marks.xlsx")
    book = load_workbook("marks.xlsx")
    for cells in book.active.iter_rows(min_row=2):
        cells[5].value = {"q1": 11, "q2.cost": 3.5, "q2.style": 1}[cells[2].value]
        if cells[0].value == "lwei":
            cells[6].value, cells[6].data_type = "=Good, but <b>why</b>?", "s"
    book.save("marks.xlsx")
    assert "Saved 13 changes. Nothing awaits a marker." in desk("marks", "toy", "marks.xlsx", "--by", "Tia")

    desk("times", "toy", "worksheet.csv")
    desk("extend", "toy", "José Núñez", "2026-12-07", "--reason", "medical note", "--by", "Prof")
    desk("override", "toy", "tbell", "22", "--reason", "oral exam", "--by", "Prof")
    before = {"411": 24.5, "412": 24.5, "413": 24.5, "414": 19.6, "415": 15.5, "416": "", "417": 22}
    assert export() == before

    desk.edit(HIDDEN, row, column)
    said = desk("regrade", "toy", "--out", "out", "--reason", "the column test", "--by", "Prof", "-j", 2)
    assert (
        "Marks moved for 2 students:\n"
        "  mira-voss-412: q1 20 -> 15 (total: 19.5)\n"
        "  tbell: q1 20 -> 15 (total: 22, overridden)\n"
    ) in said

    assert export() == before | {"412": 19.5}
    assert "&lt;b&gt;why" in read_csv("upload.csv")[3]["Feedback comments"]
    with ZipFile("upload-feedback.zip") as feedback:
        page = feedback.read(f"{folder('412')}_/report.html").decode()
    assert "Check the columns too." in page
    assert column not in page
    assert column in Path("out/staff/mira-voss-412/report.html").read_text()
    log = desk("log", "toy")
    assert all(
        why in log for why in ("Tia | the sheet", "Prof | medical", "Prof | oral", "Prof | the column test")
    )

    assert "no test was run" in desk("grade", "toy", "download.zip", "--out", "out")
    assert export() == before | {"412": 19.5}
