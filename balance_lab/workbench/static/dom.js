// The page's small parts. Text is always set as text: only `drawn` takes markup, the server's own.

export function h(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export function drawn(html, element = h("div.drawn-result")) {
  element.innerHTML = html ?? "";
  return element;
}

export const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const prose = (text) => text.split("`").map((part, at) => (at % 2 ? h("code", {}, part) : part));
export const detailOf = (error) => error.detail ?? { message: String(error) };

export function badge({ text, mark, style }) {
  return h(`span.badge.${style}`, {}, mark && h("span", { "aria-hidden": "true" }, `${mark} `), text);
}

export function problem({ message, file, line, hint }, ...actions) {
  const place = [file, line].filter(Boolean).join(":");
  return h("div.problem", { role: "alert" },
    h("b", {}, "✕ ", place && `${place}: `, message),
    hint && h("p", {}, prose(hint)),
    actions.some(Boolean) && h("div.row", {}, actions));
}

export function empty(title, text, ...actions) {
  return h("div.empty", {}, h("h3", {}, title), h("p", {}, prose(text)), h("div.row", {}, actions));
}

export const busy = (text) => h("p.busy", {}, h("span.spinner"), text);

const toasts = document.getElementById("toasts");
export const clearToast = () => fill(toasts);

export function toast(content, seconds = 6) {
  const close = h("button.quiet", { "aria-label": "Dismiss", onclick: () => note.remove() }, "×");
  const note = h("div.toast", {}, h("div", {}, content), close);
  (document.querySelector("dialog[open]") ?? document.body).append(toasts); // or a dialog covers it
  fill(toasts, note);
  if (seconds) setTimeout(() => note.remove(), seconds * 1000);
}

// An action whose failure is told, and stays until it is read.
export const told = (action) => async (...given) => {
  try {
    return await action(...given);
  } catch (error) {
    if (!error.detail) reportError(error);
    toast(problem(detailOf(error)), 0);
  }
};

export function button(label, action, { kind, ...attributes } = {}) {
  const onclick = told(async () => {
    if (made.ariaBusy) return;
    made.ariaBusy = "true";
    try {
      await action();
    } finally {
      made.ariaBusy = null;
    }
  });
  const made = h(kind ? `button.${kind}` : "button", { type: "button", ...attributes, onclick }, label);
  return made;
}

export const primary = (label, action, more = {}) => button(label, action, { kind: "primary", ...more });
export const labelled = (text, control) => h("label.field", {}, h("span", {}, text), control);

export function select(options, attributes = {}) {
  return setOptions(h("select", attributes), options);
}

// Each option is a value, or a value and its label. The choice stays if it can.
export function setOptions(element, options) {
  const chosen = element.value;
  const pairs = options.map((one) => (Array.isArray(one) ? one : [one, one]));
  fill(element, pairs.map(([value, label]) => h("option", { value: String(value) }, label)));
  if (pairs.some(([value]) => String(value) === chosen)) element.value = chosen;
  return element;
}

export function filePicker(label, accept, onFile) {
  const onchange = told(async () => {
    const [file] = input.files;
    input.value = "";
    if (file) await onFile(file);
  });
  const input = h("input", { type: "file", accept, hidden: true, onchange });
  return h("span", {}, button(label, () => input.click()), input);
}

export function download(address) {
  h("a", { href: address, download: true }).click();
}

export function dialog(title, body, footer) {
  const heading = h("h2", { id: "dialog-title" }, title);
  const made = h("dialog", { "aria-labelledby": "dialog-title", onclose: () => made.remove() },
    h("header", {}, heading, button("×", () => made.close(), { kind: "quiet", "aria-label": "Close" })),
    h("div.content", { tabindex: 0 }, body),
    footer);
  document.body.append(made);
  made.showModal();
  return made;
}

// Parts of one panel, of which one is seen. Each is made when it is first shown.
export function tabs(makers) {
  const made = {};
  const bar = h("div.tabs", {}, Object.keys(makers).map((name) => button(name, () => show(name))));
  const element = h("div.tabbed", {}, bar);
  function show(name) {
    if (!made[name]) element.append((made[name] = makers[name]()).element);
    for (const [own, part] of Object.entries(made)) part.element.hidden = own !== name;
    for (const tab of bar.children) tab.ariaPressed = String(tab.textContent === name);
    return made[name];
  }
  show(Object.keys(makers)[0]);
  return { element, show };
}

// Asks for a panel, and hands it something to start with.
export function go(panel, detail) {
  document.dispatchEvent(new CustomEvent("go", { detail: { panel, detail } }));
}
