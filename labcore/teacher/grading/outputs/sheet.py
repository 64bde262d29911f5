"""A sheet that both we and the teacher write in. Its rows and columns are never moved."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from openpyxl import Workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.worksheet.cell_range import CellRange

from labcore.language import bad_input, tr
from labcore.tables.save import printable, set_cell
from labcore.teacher.grading.outputs import about

Values = dict[str, Any]  # a row's, by column
Cells = dict[str, Any]  # likewise, as openpyxl's cells
_INPUT_FILL = PatternFill("solid", fgColor="FFF9DB")
_WRAPPED = Alignment(vertical="top", wrap_text=True)


@dataclass(frozen=True)
class SheetLayout:
    title: str
    widths: dict[str, int]  # of each column, by its name
    typed: tuple[str, ...]  # the columns that the teacher types in
    optional: tuple[str, ...] = ()  # those that are added at the end if they are missing


class Sheet:
    """One sheet of a workbook, whose columns are found by their headings.

    The constructor raises ValueError if the workbook no longer has the layout.
    """

    def __init__(self, book: Workbook, layout: SheetLayout) -> None:
        self.layout = layout
        named = [
            sheet for sheet in book.worksheets if sheet.title.strip().casefold() == layout.title
        ]
        if not named:
            raise bad_input(
                "it has no sheet named {sheet}: if you renamed that sheet, change its name back",
                sheet=layout.title,
            )
        self._sheet: Any = named[0]
        first_rows = [[text(cell.value).casefold() for cell in row] for row in self._sheet["1:10"]]
        header = max(first_rows, key=lambda headings: len(layout.widths.keys() & headings))
        self._header_row = first_rows.index(header) + 1
        self._columns = {name: self._column(name, header) for name in layout.widths}
        self._width = len(header)
        self._reject_merged_cells()
        every_row = map(self._cells, range(self._header_row + 1, self._sheet.max_row + 1))
        self.rows = [row for row in every_row if any(text(cell.value) for cell in row.values())]

    def update(
        self, wanted: list[Values], key: Callable[[Mapping[str, Any]], tuple[str, ...]]
    ) -> None:
        """Make the sheet show the wanted rows.

        `key` tells rows apart, and its last part is their version. A row that is no longer wanted
        is flagged if anything is typed in it, or else cleared.
        """
        present: dict[tuple[str, ...], list[Cells]] = {}
        for row in self.rows:
            present.setdefault(key(values(row)), []).append(row)
        spare: list[Cells] = []
        wanted_keys = set(map(key, wanted))
        for old, rows in present.items():
            for row in rows if old not in wanted_keys else []:
                if not self._has_teacher_input(row):
                    spare.append(row)
                elif "note" in row:
                    write(row, {"note": tr("AN OLD ROW: it no longer counts")})
        same_but_older = {key(values(row))[:-1]: row for row in spare}
        for row in spare:
            write(row, dict.fromkeys(row))
        missing = []
        for wanted_row in wanted:
            if key(wanted_row) in present:
                for row in present[key(wanted_row)]:
                    write(row, wanted_row)
            elif key(wanted_row)[:-1] in same_but_older:
                write(same_but_older.pop(key(wanted_row)[:-1]), wanted_row)
            else:
                missing.append(wanted_row)
        self.rows = [row for row in self.rows if any(values(row).values())]
        self.append(missing)

    def append(self, rows: list[Values]) -> None:
        """Add these rows below the last row that is in use."""
        last = self._sheet.max_row
        while not any(text(self._sheet.cell(last, n + 1).value) for n in range(self._width)):
            last -= 1
        for number, row_values in enumerate(rows, start=last + 1):
            row = self._cells(number)
            for name, cell in row.items():
                cell.alignment = _WRAPPED
                if name in self.layout.typed:
                    cell.fill = _INPUT_FILL
            write(row, row_values)
            self.rows.append(row)
        self._extend_the_filter(last, last + len(rows))
        for name, column in self._columns.items():
            about.annotate(self._sheet.cell(self._header_row, column), name)

    def _cells(self, number: int) -> Cells:
        return {name: self._sheet.cell(number, column) for name, column in self._columns.items()}

    def _column(self, name: str, header: list[str]) -> int:
        if name in self.layout.optional and name not in header:
            header.append(name)
            _write_heading(self._sheet.cell(self._header_row, len(header)), name, self.layout)
        if header.count(name) != 1:
            sheet = self.layout.title
            raise bad_input(
                "sheet {sheet} needs exactly one column headed {name}", sheet=sheet, name=name
            )
        return header.index(name) + 1

    def _reject_merged_cells(self) -> None:
        for merged in self._sheet.merged_cells.ranges:
            is_ours = any(merged.min_col <= n <= merged.max_col for n in self._columns.values())
            if is_ours and merged.max_row >= self._header_row:
                sheet = self.layout.title
                raise bad_input(
                    "sheet {sheet}: unmerge the cells {cells}", sheet=sheet, cells=merged
                )

    def _extend_the_filter(self, old_last: int, last: int) -> None:
        """Extend the sheet's filter, or its Table, down to row `last`.

        A Table has a filter of its own. If we put a second one over it, Excel would report damage.
        """
        self._sheet.auto_filter.ref = None
        for table in self._sheet.tables.values():
            area = CellRange(table.ref)
            if (
                area.min_row == self._header_row
                and old_last <= area.max_row < last
                and not table.totalsRowCount
            ):
                area.max_row = last
                table.ref = area.coord
                if table.autoFilter:
                    table.autoFilter.ref = area.coord
        if not self._sheet.tables:
            corner = self._sheet.cell(last, self._sheet.max_column).coordinate
            self._sheet.auto_filter.ref = f"A{self._header_row}:{corner}"

    def _has_teacher_input(self, row: Cells) -> bool:
        theirs = self.layout.typed if "note" in row else ()  # only a note can flag a row
        ours = {cell.column for name, cell in row.items() if name not in theirs}
        number = next(iter(row.values())).row
        cells = [self._sheet.cell(number, column + 1) for column in range(self._width)]
        return any(cell.comment or (text(cell.value) and cell.column not in ours) for cell in cells)


def new_workbook(layouts: list[SheetLayout]) -> Workbook:
    """Return a workbook that has a sheet for each layout, with only its headings."""
    book = Workbook()
    book.remove(book.worksheets[0])
    for layout in layouts:
        sheet = book.create_sheet(layout.title)
        sheet.freeze_panes = "A2"
        for column, name in enumerate(layout.widths, start=1):
            _write_heading(sheet.cell(1, column), name, layout)
    return book


def write(row: Cells, wanted: Values) -> None:
    """Write the wanted values into a row's cells, where they differ from what is there."""
    for name, value in wanted.items():
        cell = row[name]
        if cell_text(cell) != text(printable(value)):
            set_cell(cell, value)
            if name in ("mark", "points", "comment"):  # or Excel takes what is typed next for text
                cell.number_format = "General"


def values(row: Cells) -> dict[str, str]:
    """Return the text of each cell of a row, by column."""
    return {name: text(cell.value) for name, cell in row.items()}


def cell_text(cell: Any) -> str:
    """Return a cell's text. A spreadsheet stores a typed 80% as 0.8, and shows it with the sign."""
    if isinstance(cell.value, int | float) and "%" in cell.number_format:
        return f"{text(cell.value * 100.0)}%"
    return text(cell.value)


def text(value: object) -> str:
    """Return a cell's value as text, the same whether it was saved as text or as a number."""
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() else f"{value:.12g}"
    return str(value).replace("_x000D_", "").replace("\r", "").strip()


def keep_spaces(book: Workbook) -> None:
    """Join each run of spaces in formatted text to a neighbour.

    openpyxl writes a run of only spaces without xml:space, and Excel reports that as damage.
    """
    for sheet in book.worksheets:
        for cell in vars(sheet)["_cells"].values():  # going by rows would create the empty ones
            if isinstance(cell.value, CellRichText):
                cell.value = _without_bare_spaces(cell.value)


def _without_bare_spaces(runs: CellRichText) -> CellRichText | None:
    joined: list[Any] = []
    spaces = ""
    for run in runs:
        if str(run).strip():
            joined.append(_with_text(run, spaces + str(run)))
            spaces = ""
        else:
            spaces += str(run)
    if not joined:
        return None
    joined[-1] = _with_text(joined[-1], str(joined[-1]) + spaces)
    return CellRichText(joined)


def _with_text(run: Any, new: str) -> Any:
    return TextBlock(run.font, new) if isinstance(run, TextBlock) else new


def _write_heading(cell: Any, name: str, layout: SheetLayout) -> None:
    cell.value, cell.font = name, Font(bold=True)
    cell.parent.column_dimensions[cell.column_letter].width = layout.widths[name]
    if name in layout.typed:
        cell.fill = _INPUT_FILL
