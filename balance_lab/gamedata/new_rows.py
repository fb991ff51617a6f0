"""New rows of a catalog: each a copy of an old one, in a file of its own or in their table."""

import posixpath
import re
from collections.abc import Sequence

from balance_lab.errors import BalanceLabError
from balance_lab.gamedata.address import inside, split
from balance_lab.gamedata.binary_files import check_is_text
from balance_lab.gamedata.catalog import id_of
from balance_lab.gamedata.draft import Draft
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.table_text import NewRow, Table, table_of
from balance_lab.gamedata.value import Branch, Scalar, leaves

__all__ = ["LAST_NUMBER", "NewRow", "add_rows", "file_of", "has_own_file"]

LAST_NUMBER = re.compile(r"[0-9]{1,18}(?=[^0-9]*$)")
_OWN_UID = re.compile(r'\A(\s*\[gd_[^\]]*?) uid="[^"]*"')


def add_rows(project: Project, rows: Sequence[NewRow]) -> tuple[Project, list[str]]:
    """The project with these rows, and the address of each. No file changes until its `write`.

    A table gains them at its end, so that every old address keeps its meaning. The result's `edits`
    are those made afterwards, so add rows first.
    """
    texts: dict[str, str] = {}
    drafts: dict[str, Draft] = {}
    tables: dict[str, Table] = {}
    addresses = []
    for row in rows:
        template = _row(project, row.template)
        file = split(template.address)[0]
        if has_own_file(template.address):
            check_is_text(file)
            path = file_of(project, row)
            if path in texts or project.lookup.loader.folder.is_taken(path):
                raise BalanceLabError("this file exists, and is never replaced", file=path)
            # Two files with one uid would take each other's references.
            texts[path] = _OWN_UID.sub(r"\1", project.text(file))
            addresses.append(path + template.address.removeprefix(file))
        else:
            table = table_of(project, template.address, tables, drafts)
            key = row.name or _name_like(project, row, str(table.keys[template.address]))
            if table.is_list and not row.id_field and row.id != str(table.size):
                message = f"these rows go by their position, so the new one is {table.size}"
                raise table.location.error(f"{message}, not '{row.id}'")
            addresses.append(table.append(template.address, key, row))
    for table in tables.values():
        table.finish()
    copied = project.with_files(texts, {path: draft.text() for path, draft in drafts.items()})
    edited = copied.edited(_values(copied, rows, addresses))
    _check(copied, edited, rows, addresses)
    return edited.with_files({}, {}), addresses


def has_own_file(address: str) -> bool:
    """Whether a row is a whole file, or a scene's node."""
    return address.endswith(":")


def file_of(project: Project, row: NewRow) -> str:
    """Beside the template, and named in its pattern."""
    file = split(row.template)[0]
    stem, suffix = posixpath.splitext(posixpath.basename(file))
    if not row.id_field and row.name.removesuffix(suffix) not in ("", row.id):
        raise BalanceLabError("these rows go by their file's name: give --id, not --name")
    name = (row.name or _name_like(project, row, stem)).removesuffix(suffix)
    if not re.fullmatch(r"\w[\w .-]*", name):
        raise BalanceLabError(f"'{name}' cannot be a file's name", hint="Choose another name.")
    return file.removesuffix(stem + suffix) + name + suffix


def _name_like(project: Project, row: NewRow, old_name: str) -> str:
    """`stage_10` for the id 10, where the template is `stage_09` with the id 9."""
    if not row.id_field:
        return row.id
    old_id = id_of(project, _row(project, row.template), row.id_field)
    if (
        old_name != old_id
        and old_id.isdigit()
        and row.id.isdigit()
        and LAST_NUMBER.search(old_name)
    ):
        return LAST_NUMBER.sub(lambda old: row.id.zfill(len(old[0])), old_name)
    return row.id.join(old_name.rsplit(old_id, 1)) if old_id in old_name else row.id


def _row(project: Project, address: str) -> Branch:
    row = project.tree(address)
    if not isinstance(row, Branch):
        raise BalanceLabError(f"{address} is not a row with fields, so it cannot be copied")
    return row


def _values(copied: Project, rows: Sequence[NewRow], addresses: list[str]) -> dict[str, Scalar]:
    values: dict[str, Scalar] = {}
    for row, address in zip(rows, addresses, strict=True):
        own = {path: value for path, value in row.values.items() if path != row.id_field}
        values |= {inside(address, path): value for path, value in own.items()}
        if row.id_field and id_of(copied, _row(copied, address), row.id_field) != row.id:
            at = inside(address, row.id_field)
            is_text = isinstance(copied.value(at), str)
            values[at] = row.id if is_text else copied.parse_assignment(f"{at}={row.id}")[1]
    return values


def _check(copied: Project, edited: Project, rows: Sequence[NewRow], addresses: list[str]) -> None:
    """A copy still shares what its template refers to, and an edit there would change both."""
    for template in dict.fromkeys(row.template for row in rows):
        before, after = (leaves(side.tree(template)) for side in (copied, edited))
        for old, new in zip(before, after, strict=False):
            if repr(old.value) != repr(new.value):
                raise BalanceLabError(
                    f"the new row's values would change {old.address} as well",
                    file=old.file,
                    line=old.line,
                    hint="The two rows share that value. Leave it as the old row has it.",
                )
    own = {split(address)[0].removeprefix("res://") for address in addresses}
    for name, content in edited.patched_files.items():
        if name not in own and content != copied.patched_files.get(name):
            raise BalanceLabError(f"the new row's values would change {name} as well")
    for row, address in zip(rows, addresses, strict=True):
        made = _row(edited, address)
        if row.id_field and (held := id_of(edited, made, row.id_field)) != row.id:
            raise BalanceLabError(f"the game would read the id '{row.id}' as '{held}'")
