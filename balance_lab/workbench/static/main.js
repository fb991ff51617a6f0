// The frame: the rail of panels, the pending edits, and what stands in the way of all panels.

import { follow, post, state, watch } from "./api.js";
import { button, counted, fill, go, h, primary, problem, prose, told } from "./dom.js";
import { review } from "./review.js";
import { isDark, onTheme, switchTheme } from "./theme.js";

// Each is `panel()` of the file of its name, loaded when it is first asked for.
const PANELS = {
  numbers: "Numbers",
  tuning: "Sweep and fix",
  choices: "Choices",
  long_game: "The long game",
  commands: "All commands",
  history: "History",
  sql: "SQL",
  export: "Export",
  plan: "Plan",
  open: "Open",
};
const OF_SLOT = { sweep: "tuning", tune: "tuning", choices: "choices", sql: "sql", history: "history" };

const [rail, top, banners, main] = ["rail", "top", "banners", "panels"].map((id) => document.getElementById(id));
const lost = banners.appendChild(h("div"));
const made = {};
const links = {};

async function show(asked, detail) {
  const name = !state.game ? "open" : Object.hasOwn(PANELS, asked) ? asked : "numbers";
  history.replaceState(null, "", `${location.pathname}${location.search}#${name}`);
  if (!made[name]) {
    const section = main.appendChild(h("section", { id: `panel-${name}`, "aria-label": PANELS[name] }));
    made[name] = import(`./${name}.js`).then(({ panel }) => panel(section));
  }
  for (const section of main.querySelectorAll(":scope > section")) section.hidden = section.id !== `panel-${name}`;
  for (const [own, link] of Object.entries(links)) link.ariaCurrent = own === name ? "page" : null;
  (await made[name])?.(detail);
}

function drawRail() {
  Object.entries(PANELS).forEach(([name, title], index) => {
    const shortcut = `Alt+${(index + 1) % 10}`;
    links[name] = button(title, () => go(name), { title: shortcut, "aria-keyshortcuts": shortcut, disabled: !state.game && name !== "open" });
  });
  const theme = button("", switchTheme, { kind: "theme" });
  const nameTheme = () => fill(theme, isDark() ? "Light theme" : "Dark theme");
  onTheme(nameTheme);
  rail.append(...Object.values(links), nameTheme());
  const running = (now) => Object.values(now.tasks).filter((task) => task.status === "running");
  watch((now) => running(now).map((task) => OF_SLOT[task.slot] ?? task.slot.split(":")[0]), (names) => {
    for (const [name, link] of Object.entries(links)) link.classList.toggle("is-running", names.includes(name));
  });
}

function drawTop() {
  const title = h("div.game");
  const count = h("span.pending", { role: "status" });
  const undo = button("Undo", () => post("undo"), { title: "Ctrl+Z" });
  const redo = button("Redo", () => post("redo"), { title: "Ctrl+Shift+Z" });
  const apply = primary("Review and apply", review);
  fill(top, title, state.game && [count, undo, redo, apply]);
  watch((now) => now.game?.name, (name) => {
    fill(title, h("h1", {}, name ?? "Welcome"), h("span", { title: state.game?.root }, state.game?.root));
    document.title = name ? `${name} - balance_lab` : "balance_lab";
  });
  watch((now) => now.edits, (edits) => {
    const conflicts = edits.conflicts ? `, ${edits.conflicts} in conflict` : "";
    fill(count, edits.count ? counted(edits.count, "pending edit") + conflicts : "No pending edits");
    count.classList.toggle("some", edits.count > 0);
    [undo.disabled, redo.disabled, apply.disabled] = [!edits.can_undo, !edits.can_redo, !edits.count];
  });
}

function drawBanners() {
  const box = banners.appendChild(h("div"));
  const warning = (text, ...actions) => h("div.warning.row", { role: "alert" }, h("span", {}, prose(text)), actions);
  watch(({ game, edits }) => [game?.is_held, game?.problem, edits.problem, edits.conflicts], ([isHeld, ofGame, ofEdits, conflicts]) => {
    fill(box,
      isHeld && warning("This came from an archive. Its plan, bot and model are code, and none of it has run.",
        button("Read them", () => go("plan")), button("See its results", () => go("history")), primary("Play", () => post("allow_code"))),
      ofGame && problem(ofGame, ofGame.file?.endsWith(".toml") && button("Show it in the plan", () => go("plan", ofGame.file))),
      ofEdits && problem(ofEdits, button("Review the edits", review)),
      conflicts > 0 && warning(`${counted(conflicts, "value")} changed on disk after you edited. Until you choose, the disk's is played.`, button("Choose", review)));
  });
}

function onKey(event) {
  if (document.querySelector("dialog[open]")) return;
  const digit = event.code.match(/^Digit(\d)$/);
  const isTyping = event.target.closest("input:not([type=checkbox]), textarea, [contenteditable=true]");
  if (isTyping) return;
  if (digit && event.altKey && !event.ctrlKey) go(Object.keys(PANELS).at(digit[1] - 1));
  else if ((event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "z" && state.game) {
    told(post)(event.shiftKey ? "redo" : "undo");
  } else return;
  event.preventDefault();
}

function start() {
  const root = state.game?.root;
  // Nothing that a panel holds is true of another game.
  watch((now) => now.game?.root, (opened) => {
    if (opened === root) return;
    history.replaceState(null, "", `${location.pathname}${location.search}#numbers`);
    location.reload();
  });
  drawRail();
  drawTop();
  drawBanners();
  document.addEventListener("go", ({ detail }) => told(show)(detail.panel, detail.detail));
  document.addEventListener("keydown", onKey);
  addEventListener("hashchange", () => go(location.hash.slice(1)));
  go(location.hash.slice(1));
}

follow(start, (error) => {
  if (!error || !lost.firstChild) fill(lost, error && problem(error));
});
