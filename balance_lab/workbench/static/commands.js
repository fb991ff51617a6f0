// Every command of the table, each through its own presenter.

import { fill, h, labelled } from "./dom.js";
import { commands, study } from "./study.js";

const FIRST = ["levels", "level", "style", "input", "runs", "run", "targets"];

export function panel(section) {
  const groups = [...new Set(commands.map(({ group }) => group))];
  const options = (label) => commands.filter(({ group }) => group === label).map(({ name }) => h("option", {}, name));
  const chosen = h("select", { onchange: () => show(chosen.value) }, groups.map((label) => h("optgroup", { label }, options(label))));
  const [body, made] = [h("div"), new Map()];
  function show(name) {
    if (!made.has(name)) made.set(name, study(name, { slot: `commands:${name}`, first: FIRST }));
    chosen.value = sessionStorage.command = name;
    fill(body, made.get(name).element);
  }
  fill(section, h("div.row.bar", {}, labelled("Command", chosen)), body);
  show(sessionStorage.command ?? "simulate");
  return (detail) => detail && show(detail.command);
}
