"""A table as CSV in which a spreadsheet finds no formula."""

import csv
import io
import re

from balance_lab.gamedata.value import Scalar
from balance_lab.results.tables import ResultTable

# A text that starts with the mark gets one too, so that dropping one mark always gives it back.
_FORMULA = re.compile(r"[\t\r\n']|\s*[-+=@]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?")


def csv_bytes(table: ResultTable) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(table.columns)
    writer.writerows(map(_field, row) for row in table.rows)
    content = text.getvalue()
    # Excel garbles what is not ASCII unless the file starts with the mark of UTF-8.
    return content.encode("ascii" if content.isascii() else "utf-8-sig", "backslashreplace")


def _field(value: Scalar | None) -> Scalar | None:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str) and _FORMULA.match(value) and not _NEGATIVE_NUMBER.fullmatch(value):
        return f"'{value}"
    return value
