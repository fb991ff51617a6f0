// The results that were kept, the plan's experiments, and those saved in the project.

import { get, latestOnly, post, state, watch } from "./api.js";
import { badge, button, counted, drawn, empty, fill, h, labelled, primary, prose, select, tabs, told } from "./dom.js";
import { study } from "./study.js";
import { taskView } from "./task_view.js";

const MARKS = { good: "✓", unsure: "?", bad: "✕", plain: "•" };
const ask = (command, given, more) => post("run", { slot: "history", command, arguments: given, is_quick: true, ...more });

function kept() {
  const [list, actions] = [h("ul.entries"), h("div.row")];
  const ticked = new Set();
  const compare = primary("Compare the two ticked", () => {
    const [old, newer] = [...ticked].sort((a, b) => a - b);
    fill(actions);
    return ask("history diff", { old, new: newer });
  }, { disabled: true });

  function show({ number, command }) {
    const name = h("input", { required: true, placeholder: "Its name", "aria-label": "The experiment's name" });
    const save = told(() => ask("history save", { number, name: name.value }));
    fill(actions, h("b", {}, `Result ${number}`), button("Use in SQL and Export", () => ask("history show", { number }, { is_quick: false })),
      ["sweep", "compare"].includes(command) && h("form.row", { onsubmit: (event) => (event.preventDefault(), save()) }, name, h("button", {}, "Save as an experiment")));
    return ask("history show", { number });
  }

  function row(entry) {
    const { number, command, started, headline, tone, what_ifs: whatIfs } = entry;
    const onchange = ({ target }) => {
      ticked[target.checked ? "add" : "delete"](number);
      compare.disabled = ticked.size !== 2;
    };
    const when = new Date(started).toLocaleString([], { dateStyle: "short", timeStyle: "short" });
    return h("li", {}, h("input", { type: "checkbox", checked: ticked.has(number), "aria-label": `Tick result ${number}`, onchange }),
      button([h("span", {}, h("b", {}, `${number}. ${command}`), h("small", {}, ` ${when}`, whatIfs > 0 && `, ${counted(whatIfs, "edit")}`)),
        headline && h("span", {}, badge({ text: "", mark: MARKS[tone], style: tone }), " ", prose(headline))], () => show(entry), { kind: "entry" }));
  }

  const latest = latestOnly();
  const load = told(async () => {
    const { entries, unreadable } = await latest(get("kept_results"));
    fill(list, entries.map(row), unreadable.map((line) => h("li.warning", {}, line)),
      !entries.length && h("li", {}, empty("Nothing is kept yet", "Whatever plays, here or at the command line, is kept with its values.")));
  });
  const view = taskView("history", { idle: empty("Look back", "Choose a result to see it again. Tick two to see which values differed, and what moved.") });
  return { load, element: h("div.beside", {}, h("div.side", {}, compare, list), h("div.shown", {}, actions, view.element)) };
}

function inProject() {
  const element = h("div");
  told(async () => {
    const found = await get("saved_results");
    if (!found.length) return fill(element, empty("No saved results", "Those that `--out` saves in the project, or that an archive brings, are shown here."));
    const shown = h("div.drawn-result");
    const show = told(async () => drawn((await get("saved_result", { file: files.value })).html, shown));
    const files = select(found.map(({ file }) => file), { onchange: show });
    fill(element, h("div.row.bar", {}, labelled("File", files)), shown);
    await show();
  })();
  return { element };
}

export function panel(section) {
  const history = kept();
  const idle = empty("Run it again by name", "Open a sweep or a comparison under Results, and save it as an experiment. It goes in the plan.");
  const parts = tabs({
    Results: () => history,
    Experiments: () => study("experiment", { slot: "history:experiment", idle }),
    "Saved in the project": inProject,
  });
  fill(section, parts.element);
  if (state.game.is_held) parts.show("Saved in the project");
  watch((now) => [now.verdicts?.whole, Object.values(now.tasks).filter(({ slot }) => slot !== "history").map(({ status }) => status)], () => section.hidden || history.load());
  return history.load;
}
