// The files that `--out` saves, the report and the archive.

import { get, latestOnly, post, state, watch } from "./api.js";
import { button, download, empty, fill, h, told } from "./dom.js";
import { taskStatus } from "./task_view.js";

const FORMATS = { json: "JSON", parquet: "Parquet", csv: "CSV" };
const address = (name) => `api/export?${new URLSearchParams({ name })}`;
const size = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`);

function card({ command, about, is_what_if: isWhatIf, files }) {
  const groups = Map.groupBy(files, ([name]) => FORMATS[name.split(".").at(-1)] ?? "Other");
  const link = ([name, bytes]) => h("a", { href: address(name), download: name, title: size(bytes) }, name);
  return h("div.card", {}, h("h3", {}, command, isWhatIf && [" ", h("span.badge.unsure", {}, "a what-if")]), h("p.note", {}, about),
    h("dl.files", {}, [...Object.values(FORMATS), "Other"].map((format) => groups.has(format) && [h("dt", {}, format), h("dd", {}, groups.get(format).map(link))])));
}

export function panel(section) {
  const list = h("div");
  let awaited;
  const saveIfMade = () => {
    if (state.tasks.export?.id !== awaited?.id || state.tasks.export?.status !== "done") return;
    download(address(awaited.name));
    awaited = null;
  };
  const made = (title, text, label, route, name) => h("div.card", {}, h("h3", {}, title), h("p", {}, text), button(label, async () => {
    awaited = { ...(await post(route)), name };
    saveIfMade();
  }));
  fill(section, h("div.two", {},
    made("The report", "One page of all the results below, to send to anyone.", "Save the report", "make_report", "report.html"),
    made("The archive", "The plan, bot and model as they are on disk, with the results that are saved in the project.", "Save the archive", "make_archive", "project.zip")),
  taskStatus("export").element, list);
  watch((now) => now.tasks.export, saveIfMade);
  const latest = latestOnly();
  const load = told(async () => {
    if (section.hidden) return;
    const results = await latest(get("exports"));
    fill(list, results.length ? results.map(card) : empty("No results yet", "The verdicts and each study that you run are saved here."));
  });
  watch((now) => [now.verdicts?.whole, Object.values(now.tasks).map(({ status }) => status)], load);
  return load;
}
