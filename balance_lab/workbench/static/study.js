// One command: its form above its latest result.

import { get, post, state, watch } from "./api.js";
import { counted, empty, fill, h, prose, told } from "./dom.js";
import { formFields } from "./form.js";
import { taskView } from "./task_view.js";

export const commands = await get("commands");

export function study(name, { slot = name, first = [], verb = "Run", idle, above } = {}) {
  const command = commands.find((one) => one.name === name);
  const keepRuns = h("input", { type: "checkbox" });
  const whatIf = h("span.note");
  const run = told(() => post("run", { slot, command: name, arguments: fields.values(), save_runs: keepRuns.checked }));
  const form = h("form.study", { onsubmit: (event) => (event.preventDefault(), run()) });
  let fields;

  function setForm(start) {
    fields = formFields(command, first, start);
    const keeping = h("div.explained", {}, h("label.switch", {}, keepRuns, "Keep each run"), h("small", {}, "As Parquet, for SQL and Export."));
    const rest = [...fields.rest, ...(command.plays ? [keeping] : [])];
    fill(form, h("p", {}, prose(command.help), " ", whatIf),
      h("div.row.fields", {}, fields.first, h("button.primary", {}, verb)),
      rest.length > 0 && h("details.more", {}, h("summary", {}, "More options"), h("div.options", {}, rest)));
  }

  // What the user has filled in outlasts a change of the plan.
  const kept = () => Object.fromEntries(Object.entries(fields.values()).filter(([, value]) => value !== null && value.length !== 0));
  const choicesOf = ({ game }) => ["levels", "styles", "inputs", "loadouts", "modes", "knobs", "experiments"].map((key) => game[key]);
  setForm();
  let known = JSON.stringify(choicesOf(state));
  watch(choicesOf, (choices) => {
    if (known !== (known = JSON.stringify(choices))) setForm(kept());
  });
  watch((now) => now.edits.count - now.edits.conflicts, (count) => {
    fill(whatIf, count > 0 && command.takes_what_if && `It will include your ${counted(count, "pending edit")}.`);
  });
  const view = taskView(slot, { idle: idle ?? empty("Not run yet", `Choose ${verb}, and the result appears here.`), above });
  return { element: h("div", {}, form, view.element), setForm, run };
}
