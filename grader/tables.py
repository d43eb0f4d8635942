"""Tables as people save them, and as a spreadsheet can safely open them."""

import csv
import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, time
from io import BytesIO, StringIO
from pathlib import Path
from zipfile import ZipFile

from grader.errors import FairmarkError
from grader.text import clip, decode, printable, words

MAX_BYTES = 50 << 20
MAX_CELLS = 2_000_000
TOP_ROWS = 50  # the header is among these
SEPARATORS = "\t;,|"  # a tie goes to the first, as commas also stand in names and numbers
Cells = list[list[str]]

_FORMULA = re.compile(r"['\s]*[=+@-]")
_HARMLESS = re.compile(r"-|[+-]?\d+([.,]\d+)?")


@dataclass(frozen=True)
class TableRow:
    number: int  # as a spreadsheet shows it
    cells: list[str]
    columns: Mapping[str, int]

    def __getitem__(self, key: str) -> str:
        return self.cells[self.columns[key]] if key in self.columns else ""


@dataclass(frozen=True)
class Table:
    header: list[str]
    columns: dict[str, int]  # where each wanted column is, if it is there
    rows: list[TableRow]


def csv_bytes(rows: Iterable[Iterable[object]], bom: bool = True) -> bytes:
    """A cell that looks like a formula gets an apostrophe. Excel needs the BOM to show more than ASCII."""
    out = StringIO()
    csv.writer(out).writerows(map(_guard, row) for row in rows)
    text = out.getvalue()
    return text.encode("utf-8-sig" if bom and not text.isascii() else "utf-8")


def _guard(cell: object) -> str:
    text = "" if cell is None else printable(str(cell))
    return f"'{text}" if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def read_file(path: Path) -> bytes:
    """Enough of a file for the readers here to tell that it is too large."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise FairmarkError(f"{path}: {error.strerror}.") from None


def read_cells(name: str, data: bytes, titles: Collection[str] = ()) -> Cells:
    """Every row of a CSV or .xlsx file. Expected titles help to choose its separator or its sheet."""
    _check_size(name, len(data))
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise FairmarkError(f"{name} is an old or password-protected Excel file. Save it as .xlsx or CSV.")
    keys = set(map(_key, titles))
    rows = _sheet(name, data, keys) if data.startswith(b"PK\x03\x04") else _csv(name, decode(data), keys)
    return [[_unguard(cell) for cell in row] for row in rows]


def read_table(
    name: str, data: bytes, columns: Mapping[str, Iterable[str]], required: Iterable[str] = ()
) -> Table:
    """The filled rows below the header. `columns` gives each key's other spellings, the likeliest first."""
    spellings = {key: [_key(title) for title in (key, *others)] for key, others in columns.items()}
    known = {title for titles in spellings.values() for title in titles}
    cells = ([cell.strip() for cell in row] for row in read_cells(name, data, known))
    filled = [(number, row) for number, row in enumerate(cells, 1) if any(row)]
    if not filled:
        raise FairmarkError(f"{name} is empty.")
    start, header = max(filled[:TOP_ROWS], key=lambda pair: _hits(pair[1], known))
    titles = list(map(_key, header))
    places = {}
    for key, choices in spellings.items():
        if title := next((choice for choice in choices if choice in titles), None):
            places[key] = titles.index(title)
            if titles.count(title) > 1:
                raise FairmarkError(f"{name} has two columns called {header[places[key]]!r}. Keep one.")
    if lacking := [key for key in required if key not in places]:
        found = clip(", ".join(filter(None, header)), 200)
        raise FairmarkError(f"{name} has no column {lacking[0]!r}. Its header, in row {start}, has: {found}.")
    rows, width = [], len(header)
    _check_size(name, cells=width * len(filled))
    for number, row in filled:
        if number > start and any(row[width:]):
            raise FairmarkError(
                f"{name}, row {number} has more cells than the header. Put quotes around text that holds"
                " the separator, or give every column a title."
            )
        row = (row + [""] * width)[:width]
        if number > start and row != header:
            rows.append(TableRow(number, row, places))
    return Table(header, places, rows)


def _key(title: str) -> str:
    return "".join(words(title))


def _hits(row: list[str], keys: set[str]) -> int:
    return len(keys.intersection(map(_key, row))) if keys else 0


def _likeness(top: Cells, keys: set[str]) -> tuple[int, int]:
    """How like the wanted table these rows are: by their titles, then by the cells that line up."""
    widths = Counter(len(row) for row in top if any(row))
    lined_up = max(((width - 1) * count**2 for width, count in widths.items()), default=-1)
    return max((_hits(row, keys) for row in top), default=0), lined_up


def _check_size(name: str, size: int = 0, cells: int = 0) -> None:
    if size > MAX_BYTES or cells > MAX_CELLS:
        raise FairmarkError(
            f"{name} is past the limit for a table: {MAX_BYTES >> 20} MB, {MAX_CELLS:,} cells."
        )


def _csv(name: str, text: str, keys: set[str]) -> Cells:
    if "\0" in text:
        raise FairmarkError(f"{name} is not a table. Save it as CSV or .xlsx.")
    csv.field_size_limit(MAX_BYTES)  # Moodle's worksheet holds whole essays
    unquoted = re.sub('"([^"]*)"', lambda found: re.sub(r"\W", " ", found[1]), text[: 1 << 20])
    top = unquoted.splitlines()[:TOP_ROWS]
    separator = max(SEPARATORS, key=lambda mark: _likeness([line.split(mark) for line in top], keys))
    _check_size(name, cells=text.count(separator) + max(text.count("\n"), text.count("\r")))
    rows: Cells = []
    try:
        # Strictly, or a quote that is never closed would swallow the rows below it.
        lines = StringIO(text, newline=None)
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
            rows.append(row)
    except csv.Error as error:
        raise FairmarkError(
            f"{name}, row {len(rows) + 1}: {error}. Is a quotation mark missing, or one too many?"
        ) from None
    return rows


def _sheet(name: str, data: bytes, keys: set[str]) -> Cells:
    try:
        _check_size(name, sum(entry.file_size for entry in ZipFile(BytesIO(data)).infolist()))
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which hold no values
            sheets = list(_sheets(name, data))
    except FairmarkError:
        raise
    except Exception:  # openpyxl lets through whatever its parsers raise
        raise FairmarkError(f"{name} is not a workbook that can be read. Save it as .xlsx or CSV.") from None
    scores = [_likeness(rows[:TOP_ROWS], keys) for rows in sheets]
    best = max(scores, default=(0, 0))
    if best[0] and [hits for hits, _ in scores].count(best[0]) > 1:
        raise FairmarkError(
            f"{name} has several sheets with these columns. Save the one that you mean as CSV."
        )
    return sheets[scores.index(best)] if sheets else []


def _sheets(name: str, data: bytes) -> Iterator[Cells]:
    from openpyxl import load_workbook

    count = 0
    for sheet in load_workbook(BytesIO(data), read_only=True, data_only=True).worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # some programs state them wrongly
            rows = []
            for row in sheet.iter_rows():
                count += len(row) + 1
                _check_size(name, cells=count)
                rows.append([_shown(cell.value, cell.number_format or "") for cell in row])
            width = max(map(len, rows), default=0)
            _check_size(name, cells=width * len(rows))
            yield [row + [""] * (width - len(row)) for row in rows]


def _shown(value: object, style: str) -> str:
    """A cell as its owner sees it, but with all its digits."""
    if isinstance(value, datetime) and value.time() == time() and "h" not in style.lower():
        return value.date().isoformat()
    if isinstance(value, int | float) and not isinstance(value, bool):
        if "%" in style:
            return f"{value * 100:.15g}%"
        return f"{value:.15g}".zfill(len(style) if set(style) == {"0"} else 0)
    return "" if value is None else str(value)
