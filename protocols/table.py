"""A protocol's working, as plain data that a terminal or a page can show."""

import msgspec


class Table(msgspec.Struct, frozen=True):
    title: str
    columns: list[str]
    rows: list[list[str | int | float | None]]
