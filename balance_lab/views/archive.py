"""What was packed, checked or unpacked."""

from collections.abc import Mapping
from typing import Any

from rich.console import Console

from balance_lab.views.console import plain
from balance_lab.views.wording import count

MAX_LISTED = 60


def show(result: Mapping[str, Any], console: Console) -> None:
    archive, files = result["archive"], count(len(result["files"]), "file")
    if faults := result.get("faults"):
        for fault in faults:
            console.print(f"{fault['path']}: {fault['message']}")
        ending = " Nothing was written." if "written" in result else ""
        console.print(plain(f"\n{archive}: {count(len(faults), 'fault')}.{ending}", "bold red"))
    elif "sha256" in result:
        for file in result["files"][:MAX_LISTED]:
            console.print(f"{file['size']:>12,}  {file['path']}")
        if len(result["files"]) > MAX_LISTED:
            console.print("and more, which --json lists")
        console.print(f"\nPacked {files} into {archive}.\nSHA-256 {result['sha256']}")
    elif "written" in result:
        kept = len(result["files"]) - result["written"]
        ending = f" {kept:,} there already." if kept else ""
        console.print(f"Unpacked {count(result['written'], 'file')} from {archive}.{ending}")
    else:
        console.print(f"{archive} is sound: {files}, each with the hash that its manifest gives.")
