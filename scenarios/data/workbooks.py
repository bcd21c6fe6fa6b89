"""One sheet of a workbook as a table."""

import io
import re
import zipfile
import zlib
from dataclasses import replace
from typing import IO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from scenarios.data.files import check_size
from scenarios.data.memory import rows_table
from scenarios.data.sources import Source
from scenarios.data.table import Table, shown
from scenarios.errors import InputError, suggestion

_CELL_BYTES = 32
"""What calamine holds for every cell of a sheet's rectangle, filled or not."""

_FILLED_CELL = re.compile(rb'c [^<>]*?\br="([A-Z]{1,3})([0-9]{1,10})"[^<>]*(?<!/)>')


def sheet_table(content: bytes, name: str, spec: Source) -> Table:
    try:
        if content.startswith(b"PK"):
            _check_unpacked_size(content, name)
        sheet = _chosen(CalamineWorkbook.from_filelike(io.BytesIO(content)), name, spec.sheet)
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise InputError(
            f"{name} cannot be opened as a workbook ({error}). If it is an archive, unpack it; "
            "otherwise save it again as .xlsx or CSV."
        ) from None
    table = rows_table(sheet.iter_rows() if sheet.start else [], name)
    table = replace(table, origin="sheet", lines=table.lines + 1)
    table.notes.append(f"sheet {shown(sheet.name)}")
    return table


def _check_unpacked_size(content: bytes, name: str) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_size(sum(part.file_size for part in archive.infolist()), name)
        for part in archive.infolist():
            if "worksheets/" in part.filename:
                with archive.open(part) as xml:
                    # A full sheet takes about as many bytes of XML; allow for ragged ones.
                    check_size(_area(xml) * _CELL_BYTES // 4, f"{name}, up to its farthest cell,")


def _area(xml: IO[bytes]) -> int:
    """Rows times columns, as far as cells are filled. A sheet's stated size may be wrong."""
    height, columns, tail = 0, set(), b""
    while chunk := xml.read(2**20):
        if cells := _FILLED_CELL.findall(tail + chunk):
            letters, rows = zip(*cells, strict=True)
            columns.update(letters)
            height = max(height, *map(int, set(rows)))
        tail = chunk[-200:]
    numbers = (
        sum((letter - 64) * 26**place for place, letter in enumerate(reversed(column)))
        for column in columns
    )
    return height * int(max(numbers, default=0))


def _chosen(book: CalamineWorkbook, name: str, wanted: str | int | None) -> CalamineSheet:
    names = book.sheet_names
    if wanted is None:
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if len(visible) > 1:
            visible = [title for title in visible if book.get_sheet_by_name(title).start]
        if len(visible) > 1:
            listed = ", ".join(map(shown, visible))
            raise InputError(f"{name} has data on several sheets: {listed}. Set sheet to one.")
        wanted = visible[0] if visible else 1
    for place, title in enumerate(names, 1):
        if title.casefold() == str(wanted).casefold() or place == wanted:
            return book.get_sheet_by_name(title)
    raise InputError(f"{name}: sheet = {wanted!r} is not there. {suggestion(str(wanted), names)}")
