"""`export` and `similarity` as an instructor calls them, after grading an invented Moodle download."""

from zipfile import ZipFile

from tests.reports.invented import rows_of
from tests.support import RIGHT, WRONG, fairmark, write

WORKSHEET = """\
Identifier,Full name,Grade,Maximum grade,Last modified (grade)
Participant 1,Ann Lee,,20.00,-
Participant 2,Bob Ray,,20.00,-
Participant 3,Cy Ito,,20.00,-
"""


def test_from_a_download_to_marks_and_look_alikes(toy):
    works = {"Ann Lee_1": RIGHT, "Bob Ray_2": WRONG, "Cy Ito_3": RIGHT.replace("square", "grid")}
    write(toy, {f"download/{who}_assignsubmission_file/toy.py": code for who, code in works.items()})
    write(toy, {"sheet.csv": WORKSHEET})

    def run(command, code=0):
        done = fairmark(*command.split(), cwd=toy)
        assert done.returncode == code, done.stderr
        return done.stdout + done.stderr

    run("grade toy download --out reports --sandbox local --jobs 1")
    assert "pass --worksheet FILE" in run("export toy --format moodle --out sheet.csv", 2)
    assert "Wrote 3 final marks" in run("export toy --format moodle --worksheet sheet.csv --out sheet.csv")
    assert [row[2] for row in rows_of((toy / "sheet.csv").read_bytes())] == ["Grade", "20", "15", "20"]
    feedback = ZipFile(toy / "sheet-feedback.zip").read("Bob Ray_2_assignsubmission_file_/report.html")
    assert feedback == (toy / "reports/feedback/bob-ray/report.html").read_bytes()
    assert b"Check the columns too." in feedback
    assert b"[3, 1, 2]" not in feedback
    assert b"[3, 1, 2]" in (toy / "reports/staff/bob-ray/report.html").read_bytes()
    assert "1. ann-lee (100%) and cy-ito (100%)" in run("similarity toy")
    assert "Pair 1" in (toy / "similarity.html").read_text()
    run("similarity toy")
    assert "not an earlier page" in run("similarity toy --out reports/index.html", 2)
    assert "not an earlier page" in run("similarity toy --out sheet.csv", 2)
