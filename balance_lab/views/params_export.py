"""The terminal view of `params export`."""

from rich.console import Console

from balance_lab.editing.params import ParamsExportResult


def show(result: ParamsExportResult, console: Console) -> None:
    console.print(f"Wrote {result['rows']:,} values to {result['file']}.")
    console.print("Edit the value column, then give the file to `balance_lab params import`.")
