// SQL over the results and over the user's own tables, with a chart of any columns.

import { get, post, state, upload, watch } from "./api.js";
import { axis, chartIn } from "./chart.js";
import { button, counted, empty, filePicker, fill, h, labelled, primary, select, setOptions, told } from "./dom.js";
import { makeEditor } from "./editor.js";
import { makeGrid, widthFor } from "./grid.js";
import { taskStatus } from "./task_view.js";
import { colour } from "./theme.js";

const FIRST_QUERY = `SELECT session_id AS level, style, round(avg(win_rate), 3) AS win_rate
FROM simulate_cells
GROUP BY ALL
ORDER BY level, style`;
const SYMBOLS = ["circle", "rect", "triangle", "diamond", "pin", "arrow"];
const DASHES = ["solid", "dashed", "dotted"];
const MAX_LINES = 12;

function chartView() {
  const plot = h("div.plot-area", { role: "img", "aria-label": "A chart of the rows" });
  const draw = chartIn(plot);
  const [x, y, split] = [0, 1, 2].map(() => h("select", { onchange: redraw }));
  const kind = select([["line", "Lines"], ["bar", "Bars"], ["scatter", "Points"]], { onchange: redraw });
  const note = h("p.note");
  let table;
  const isNumeric = (at) => table.rows.some((row) => row[at] !== null) && table.rows.every((row) => row[at] === null || typeof row[at] === "number");

  function redraw() {
    const groups = [...Map.groupBy(table.rows, (row) => (split.value === "" ? "" : String(row[split.value])))];
    const byName = !isNumeric(x.value) || kind.value === "bar";
    const place = (row) => (byName ? String(row[x.value]) : row[x.value]);
    const repeats = groups.some(([, rows]) => new Set(rows.map(place)).size < rows.length);
    plot.hidden = y.value === "";
    fill(note, plot.hidden ? "No column holds numbers, so there is nothing to chart."
      : groups.length > MAX_LINES ? `Only the first ${MAX_LINES} of ${groups.length} groups are drawn.`
      : repeats && kind.value !== "scatter" && "Several rows share a place on the x axis. Split them, or use GROUP BY.");
    if (plot.hidden) return;
    draw(() => ({
      color: [0, 1, 2, 3, 4, 5].map((at) => colour(`l${at}`)),
      aria: { enabled: true, label: { enabled: false }, decal: { show: kind.value === "bar" && groups.length > 1 } },
      grid: { left: 64, right: 16, top: 40, bottom: 44 },
      legend: { show: split.value !== "", top: 0, type: "scroll", textStyle: { color: colour("ink") } },
      xAxis: axis(table.columns[x.value], { type: byName ? "category" : "value", scale: true }),
      yAxis: axis(table.columns[y.value], { nameGap: 48, scale: kind.value !== "bar" }),
      series: groups.slice(0, MAX_LINES).map(([name, rows], at) => ({
        name, type: kind.value, symbol: SYMBOLS[at % 6], symbolSize: 7, lineStyle: { type: DASHES[at % 3] },
        data: rows.map((row) => [place(row), row[y.value]]).sort((a, b) => (byName ? 0 : a[0] - b[0])),
      })),
    }));
  }

  const controls = h("div.row", {}, labelled("Across", x), labelled("Up", y), labelled("Split by", split), labelled("As", kind));
  return {
    element: h("figure.card", {}, controls, note, plot),
    show(shown) {
      const isSame = String(table?.columns) === String(shown.columns);
      table = shown;
      const all = table.columns.map((name, at) => [at, name]);
      const numeric = all.filter(([at]) => isNumeric(at));
      setOptions(x, all);
      setOptions(y, numeric);
      setOptions(split, [["", "Nothing"], ...all]);
      if (!isSame) [x.value, y.value, split.value] = [0, numeric.at(-1)?.[0], all.length === 3 && !isNumeric(1) ? 1 : ""];
      redraw();
    },
  };
}

export function panel(section) {
  const [editorBox, box, count, idle] = [h("div.editor.short"), h("div.grid"), h("span.note", { role: "status" }), h("div")];
  const ask = (sql) => post("query", { slot: "sql", sql });
  const run = () => ask(editor.text());
  const editor = makeEditor(editorBox, "SQL", { keys: { "Mod-Enter": told(run) }, onChange: () => (sessionStorage.sql = editor.text()) });
  const picker = filePicker("Add a CSV or Parquet file", ".csv,.parquet", async (file) => {
    const { table } = await upload("pick_table", file);
    await editor.open(`SELECT * FROM ${table} LIMIT 1000`, "sql");
    await run();
  });
  const [grid, chart] = [makeGrid(box, { enableCellTextSelection: true }), chartView()];
  const answer = h("div.split", {}, box, chart.element);
  const actions = h("div.row", {}, primary("Run", run, { title: "Ctrl+Enter" }), button("List the tables", () => ask("SHOW TABLES")), picker, h("span.spring"), count);
  fill(section, editorBox, actions, taskStatus("sql").element, idle, answer);
  editor.open(sessionStorage.sql ?? FIRST_QUERY, "sql");

  watch(({ tasks: { sql } }) => [sql?.id, sql?.status], told(async ([task, status]) => {
    fill(idle, !task && empty("Ask the results a question", "The tables hold the latest result of each command, and `simulate_runs` each run of the verdicts. A query can only read."));
    fill(count);
    answer.hidden = true;
    if (status !== "done") return;
    const table = await get("query_rows", { task });
    if (task !== state.tasks.sql.id) return;
    answer.hidden = false;
    const isCut = table.count > table.rows.length;
    fill(count, isCut && `The grid and the chart hold only the first ${table.rows.length.toLocaleString("en")} of `, counted(table.count, "row"));
    const columnDefs = table.columns.map((headerName, at) => ({
      headerName,
      colId: String(at),
      width: widthFor(Math.max(headerName.length + 1, ...table.rows.slice(0, 50).map((row) => String(row[at]).length))),
      type: typeof table.rows[0]?.[at] === "number" ? "rightAligned" : undefined,
      valueGetter: ({ data }) => data[at],
      valueFormatter: ({ value }) => String(value ?? "null"),
    }));
    grid.updateGridOptions({ columnDefs, rowData: table.rows });
    chart.show(table);
  }));
}
