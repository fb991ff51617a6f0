// A command's form, made from its row in the table of commands.

import { state } from "./api.js";
import { button, capitalized, fill, h, labelled, select } from "./dom.js";

const LABELS = { on: "Measure on", key: "Mode", in_full: "Show all", args: "Arguments", write: "Write it to the game" };
let lists = 0;

export function checklist(options, chosen = []) {
  const boxes = options.map((value) => h("input", { type: "checkbox", value, checked: chosen.includes(value) }));
  return {
    element: h("div.checklist", {}, boxes.map((box) => h("label", {}, box, box.value))),
    value: () => boxes.filter((box) => box.checked).map((box) => box.value),
  };
}

function several(label, options, start = []) {
  const list = checklist(options, start);
  const id = `list-${++lists}`;
  const opener = h("button.opener", { type: "button", popovertarget: id, "aria-label": label });
  const name = () => fill(opener, list.value().join(", ") || "As in the plan");
  const onbeforetoggle = () => {
    const { left, bottom } = opener.getBoundingClientRect();
    Object.assign(menu.style, { left: `${left}px`, top: `${bottom + 4}px` });
  };
  const menu = h("div.menu", { id, popover: true, onchange: name, onbeforetoggle }, list.element);
  return { element: h("div.field", {}, h("span", {}, label), name(), menu), value: list.value };
}

function texts(label, field, suggestions, start = [""]) {
  const id = `list-${++lists}`;
  const input = (value) => h("input.long", { value, list: id, "aria-label": label, placeholder: field.usage.split(" ").at(-1), spellcheck: "false" });
  const inputs = h("div.several", {}, start.map(input));
  const more = button("+", () => inputs.appendChild(input("")).focus(), { "aria-label": `Add to ${label}` });
  const known = h("datalist", { id }, suggestions.map((value) => h("option", { value })));
  return {
    element: h("div.field", {}, h("span", {}, label), h("div.row.tight", {}, inputs, more), known),
    value: () => [...inputs.children].map((one) => one.value.trim()).filter(Boolean),
  };
}

function control(command, field, start) {
  const { game } = state;
  const label = LABELS[field.name] ?? capitalized(field.name.replaceAll("_", " "));
  const ofPlan = { levels: game.levels, styles: game.styles, inputs: game.inputs, loadouts: game.loadouts };
  const one = field.choices ?? { key: game.modes, mode: game.modes }[field.name] ?? ofPlan[`${field.name}s`]
    ?? (command === "experiment" ? game.experiments : null);
  if (ofPlan[field.name]) return several(label, ofPlan[field.name], start);
  if (field.type === "bool") {
    const box = h("input", { type: "checkbox", checked: Boolean(start) });
    return { element: h("label.switch", {}, box, label), value: () => box.checked };
  }
  if (field.repeats && !one) return texts(label, field, field.name === "knobs" ? game.knobs ?? [] : [], start);
  const isNumber = ["int", "float"].includes(field.type);
  const input = one
    ? select([...(field.required ? [] : [["", "Default"]]), ...one])
    : h("input", { type: isNumber ? "number" : "text", step: field.type === "float" ? "any" : null, placeholder: field.default ?? (field.required ? null : "Default") });
  input.required = field.required;
  if (start !== undefined) input.value = start;
  return { element: labelled(label, input), value: () => (input.value === "" ? null : isNumber ? Number(input.value) : input.value) };
}

// `first` names the fields that are always seen. `start` has values to begin with.
export function formFields({ name, fields }, first, start = {}) {
  const controls = fields.map((field) => ({ field, ...control(name, field, start[field.name]) }));
  const isFirst = ({ field }) => field.required || first.includes(field.name);
  const titled = ({ element, field }) => Object.assign(element, { title: field.help });
  const explained = ({ element, field }) => h("div.explained", {}, element, h("small", {}, h("code", {}, field.usage.split(" ")[0]), " ", field.help.replaceAll("`", "")));
  return {
    first: controls.filter(isFirst).map(titled),
    rest: controls.filter((one) => !isFirst(one)).map(explained),
    values: () => Object.fromEntries(controls.map(({ field, value }) => [field.name, value()])),
  };
}
