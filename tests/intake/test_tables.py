import csv
import io
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from grader import tables
from grader.errors import FairmarkError
from grader.tables import csv_bytes, read_cells, read_table

COLUMNS = {"name": ["full name"], "mark": []}


def marks(data):
    return [(row["name"], row["mark"]) for row in read_table("t.csv", data, COLUMNS, COLUMNS).rows]


def workbook(*sheets, style="General"):
    book, buffer = Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        sheet["B2"].number_format = style
    book.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        'name,mark\n"Noël, Zoë","7,5"',
        "sep=;\r\nFULL_NAME;Mark\r\nNoël, Zoë;7,5\r\n;\r\n",
        "Marks, week 1, final\nBy us, today, here\n\n\tMark \tName\n\n\t7,5\t Noël, Zoë\n",
        "name|mark\rNoël, Zoë|7,5\rname|mark\r",
    ],
)
def test_a_table_however_it_is_saved(text, encoding):
    assert marks(text.encode(encoding)) == [("Noël, Zoë", "7,5")]


@pytest.mark.parametrize(
    ("value", "style", "text"),
    [
        (0.1 + 0.2, "0.0", "0.3"),
        (7, "0000", "0007"),
        (0.5, "0%", "50%"),
        (datetime(2026, 5, 7), "d-mmm", "2026-05-07"),
    ],
)
def test_a_workbook_is_read_from_the_sheet_with_the_columns(value, style, text):
    assert marks(workbook([["a", "b", "c"]] * 5, [["Name", "Mark"], ["Al", value]], style=style)) == [
        ("Al", text)
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\n\n", "is empty"),
        (b"name,points\nAl,1", "no column 'mark'.*name, points"),
        (b"name,mark,Mark\nAl,1,2", "two columns"),
        (b"name,mark\n\nAl,7,5", "row 3 has more cells"),
        (b'name,mark\n"Al,1\nBo,2\n', "row 2.*quotation mark"),
        (b"\xd0\xcf\x11\xe0", "Save it as .xlsx"),
        (b"PK\x03\x04 nonsense", "not a workbook"),
        (workbook([["name", "mark"]], [["name", "mark"]]), "several sheets"),
        (b"name,mark\n" + b"," * tables.MAX_CELLS, "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_explained(data, cause):
    with pytest.raises(FairmarkError, match=cause):
        marks(data)


def test_formulas_stay_text_and_numbers_stay_numbers():
    [row] = csv.reader(csv_bytes([["=1+1", " @x", "-2+3", "+a", "-2.5", "-", None, 3]]).decode().splitlines())
    assert row == ["'=1+1", "' @x", "'-2+3", "'+a", "-2.5", "-", "", "3"]


def test_the_bom_is_there_only_when_excel_needs_it():
    assert csv_bytes([["é"]]) == "é\r\n".encode("utf-8-sig")
    assert csv_bytes([["é"]], bom=False) == "é\r\n".encode()
    assert csv_bytes([["e"]]) == b"e\r\n"


def test_a_cell_may_hold_an_essay():
    rows = [["a", "b", "c"], ["1", "One; two; three.\n" * 20_000, "3"]]
    assert read_cells("t", csv_bytes(rows)) == rows


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.lists(st.lists(st.text("ab=+-'\",;\n1é"), min_size=3, max_size=3), max_size=4))
def test_what_is_written_reads_back(body):
    rows = [["name", "mark", "comment"], *body]
    assert read_cells("t", csv_bytes(rows), rows[0]) == rows
