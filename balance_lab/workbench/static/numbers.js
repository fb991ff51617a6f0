// The game's numbers as a grid, with the verdicts beside it.

import { get, latestOnly, post, state, watch } from "./api.js";
import { busy, button, clearToast, counted, empty, fill, go, h, labelled, select, setOptions, toast, told } from "./dom.js";
import { makeGrid, widthFor } from "./grid.js";
import { taskView } from "./task_view.js";
import { verdicts } from "./verdicts.js";

const KINDS = { catalog: "Catalogs", values: "Values", formula: "Formulas" };
const PAGE_ROWS = 50;
const ROW_ID = "id"; // the other columns go by their index

function curveView() {
  const args = h("input", { size: 36, spellcheck: "false" });
  let formula;
  const plot = told(() => {
    const given = { formula, args: args.value.split(/\s+/).filter(Boolean) };
    return post("run", { slot: "curve", command: "curve", arguments: given, is_quick: true });
  });
  const onsubmit = (event) => (event.preventDefault(), plot());
  const form = h("form.row", { onsubmit }, labelled("Plot over", args), h("button", {}, "Plot"));
  const element = h("div.curve", { hidden: true }, form, taskView("curve", { isBare: true }).element);
  return {
    element,
    show(curve) {
      element.hidden = !curve?.args.length;
      if (element.hidden) return;
      if (formula !== curve.formula) args.value = curve.args.join(" ");
      formula = curve.formula;
      plot();
    },
  };
}

export function panel(section) {
  const tables = h("select.tables", { "aria-label": "Table", onchange: told(() => load()) });
  const search = h("input", { type: "search", placeholder: "Search rows", "aria-label": "Search rows", oninput: () => reload() });
  const [count, where, box, nothing] = [h("span.note"), h("p.where"), h("div.grid"), h("div")];
  const sign = select([["", "Set"], ["+", "Add to"], ["*", "Multiply"]], { "aria-label": "Operation", onchange: () => describe() });
  const column = h("select.column", { "aria-label": "Column" });
  const amount = h("input", { size: 6, required: true, "aria-label": "Amount" });
  const [joiner, reach] = [h("span"), h("button")];
  const curve = curveView();
  const latest = latestOnly();
  let sheet, found = 0;

  async function edit(name, text, rows) {
    clearToast();
    const answer = await post("edit_rows", { number: sheet.number, title: sheet.title, column: name, text, ...rows });
    if (answer.notices.length) toast(answer.notices.map((line) => h("p", {}, `! ${line}`)), 0);
  }

  const ticked = () => grid.getSelectedRows().map((row) => row.id);
  const editMany = told(() => {
    const rows = ticked().length ? { ids: ticked() } : { search: search.value };
    return edit(column.value, amount.value, { ...rows, sign: sign.value });
  });
  const bulk = h("form.row.bulk", { onsubmit: (event) => (event.preventDefault(), editMany()) }, sign, column, joiner, amount, reach);

  function describe() {
    const chosen = ticked().length;
    fill(joiner, { "": "to", "+": "the amount", "*": "by" }[sign.value]);
    fill(reach, chosen ? `Change ${counted(chosen, "ticked row")}` : `Change ${found > 2 ? "all " : ""}${counted(found, "row")}`);
    fill(count, search.value ? `${found.toLocaleString("en")} of ${counted(sheet.rows, "row")}` : counted(found, "row"));
  }

  function showPlace({ rowIndex, column: focused }) {
    const index = focused?.getColId?.();
    const cell = index && grid.getDisplayedRowAtIndex(rowIndex)?.data?.cells[index];
    if (!cell?.address) return fill(where, "Type over a value to try it. No file changes until you apply.");
    column.value = sheet.columns[index].name;
    const canSweep = sheet.columns[index].is_number && !cell.is_fixed && state.game.can_play;
    fill(where, h("span", {}, h("code", {}, cell.address), cell.was !== undefined && ` is ${cell.was} on disk.`, cell.note && h("b", {}, ` ! ${cell.note}`)),
      canSweep && button("Sweep this value", () => go("tuning", { sweep: { knobs: [cell.address] } }), { kind: "quiet" }));
  }

  const grid = makeGrid(box, {
    rowModelType: "infinite",
    cacheBlockSize: PAGE_ROWS,
    maxBlocksInCache: 6,
    getRowId: ({ data }) => data.id,
    rowSelection: { mode: "multiRow", headerCheckbox: false },
    selectionColumnDef: { pinned: "left", width: 38, maxWidth: 38 },
    readOnlyEdit: true,
    stopEditingWhenCellsLoseFocus: true,
    suppressMovableColumns: true,
    suppressMultiSort: true,
    onCellEditRequest: told(({ colDef, data, newValue }) => edit(sheet.columns[colDef.colId].name, newValue ?? "", { ids: [data.id] })),
    onCellFocused: showPlace,
    onSelectionChanged: describe,
  });

  function columnOf({ name, is_number: isNumber, letters }, index) {
    const cell = ({ data }) => data?.cells[index];
    return {
      colId: String(index),
      headerName: name,
      sort: null,
      width: widthFor(Math.max(name.length + 1, letters)),
      valueGetter: (place) => cell(place)?.text,
      editable: (place) => Boolean(cell(place)) && !cell(place).is_fixed,
      cellRenderer: (place) => {
        const { text, was, note } = cell(place) ?? {};
        return h("span", { title: note }, note && h("b.doubt", {}, "! "), was !== undefined && [h("del", {}, was), " "], text);
      },
      cellClassRules: { edited: (place) => cell(place)?.was !== undefined, fixed: (place) => cell(place)?.is_fixed },
      cellStyle: isNumber ? { textAlign: "right" } : undefined,
      headerClass: isNumber ? "ag-right-aligned-header" : undefined,
    };
  }

  function reload() {
    const asked = sheet;
    grid.deselectAll();
    grid.setGridOption("datasource", {
      getRows: told(async ({ startRow: start, endRow: end, sortModel: [order], successCallback, failCallback }) => {
        const sort = order && (order.colId === ROW_ID ? "" : asked.columns[order.colId].name);
        const query = { number: asked.number, start, end, search: search.value, sort, descending: order?.sort === "desc" };
        const page = await get("rows", query).catch((error) => (failCallback(), Promise.reject(error)));
        if (asked !== sheet || query.search !== search.value) return failCallback();
        successCallback(page.rows, (found = page.count));
        box.dataset.shows = asked.title;
        grid.refreshCells({ force: true });
        describe();
        showPlace(grid.getFocusedCell() ?? {});
      }),
    });
  }

  async function load() {
    const number = Number(tables.value);
    const next = { number, ...state.game.sheets[number], ...(await latest(get("sheet", { number }))) };
    const shape = (one) => JSON.stringify([one?.number, one?.title, one?.rows, one?.columns.map(({ name }) => name)]);
    curve.show(next.curve);
    if (shape(next) === shape(sheet)) return grid.refreshInfiniteCache();
    if (next.title !== sheet?.title) search.value = "";
    sheet = next;
    sessionStorage.table = sheet.title;
    setOptions(column, sheet.columns.map(({ name }) => name));
    column.value = (sheet.columns.find((one) => one.is_number) ?? sheet.columns[0])?.name;
    if (sheet.hidden_columns) toast(`${counted(sheet.hidden_columns, "more column")} cannot be shown.`, 0);
    const id = { colId: ROW_ID, sort: null, headerName: sheet.kind === "catalog" ? "id" : "name", pinned: "left", width: widthFor(sheet.longest_id), cellClass: "row-id", valueGetter: ({ data }) => data?.id };
    grid.clearFocusedCell();
    grid.setGridOption("columnDefs", [id, ...sheet.columns.map(columnOf)]);
    reload();
  }

  const work = h("div.work", {}, h("div.row", {}, tables, search, count), bulk, box, where, curve.element);
  fill(section, h("div.sheet", {}, nothing, work), verdicts());

  watch((now) => [now.game.sheets, now.game.is_read, now.game.is_held, now.revision], told(async ([sheets, isRead, isHeld]) => {
    work.hidden = !sheets.length;
    if (!sheets.length) {
      const why = isHeld ? "Choose Play to read the game through the archive's plan."
        : state.game.problem ? "Mend what is told above, and they will appear."
        : "No table or constant was found. Name them in the plan, as `[catalog.NAME]` or `[params]`.";
      return fill(nothing, isRead ? empty("No numbers to show", why) : busy("Reading the game"));
    }
    fill(nothing);
    const wanted = sheets.findIndex(({ title }) => title === (sheet?.title ?? sessionStorage.table ?? state.game.level_table));
    const chosen = sheets[tables.value]?.title === sheet?.title && sheet ? tables.value : Math.max(wanted, 0);
    const options = (kind) => sheets.flatMap((one, value) => (one.kind === kind ? h("option", { value }, one.title) : []));
    fill(tables, Object.entries(KINDS).map(([kind, label]) => options(kind).length > 0 && h("optgroup", { label }, options(kind))));
    tables.value = chosen;
    await load();
  }));
}
