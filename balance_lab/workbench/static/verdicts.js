// The live verdicts: each level's, its cells against their bands, and one cell in full.

import { get, latestOnly, post, state, watch } from "./api.js";
import { badge, busy, button, capitalized, dialog, drawn, empty, fill, go, h, labelled, primary, problem, prose, select, told } from "./dom.js";
import { checklist } from "./form.js";
import { taskView } from "./task_view.js";

async function openCell(level, index) {
  const { title, html, replay, metrics } = await get("cell", { level, index });
  const story = taskView("replay", { isBare: true });
  story.element.hidden = true;
  const tell = (label, which) => button(label, async () => {
    await post("run", { slot: "replay", command: "replay", arguments: { ...replay, run: which() }, is_quick: true });
    story.element.hidden = false;
  });
  const metric = select(metrics, { "aria-label": "Metric to pick a run by" });
  const replays = h("div.row", {}, h("b", {}, "Replay"), ["worst", "median", "best"].map((rank) => tell(`The ${rank} run`, () => rank)),
    metrics.length > 0 && h("div.row.tight", {}, tell("Lowest", () => `min:${metric.value}`), tell("Highest", () => `max:${metric.value}`), metric));
  dialog(title, [replays, story.element, drawn(html)]).addEventListener("close", story.stop);
}

function rescope(changes) {
  const { seed, runner, ...scope } = { ...state.scope, ...changes };
  return post("scope", { scope, seed, runner });
}

function chooseScope() {
  const { game, scope } = state;
  const lists = Object.fromEntries(["levels", "styles", "inputs"].map((name) => [name, checklist(game[name], scope[name])]));
  const runs = h("input", { type: "number", min: 1, placeholder: game.runs, value: scope.runs });
  const seed = h("input", { inputmode: "numeric", placeholder: 42, value: scope.seed });
  const names = { kernel: "The model (kernel)", engine: "The game, in Godot (engine)" };
  const runner = select([["", "The plan's choice"], ...game.runners.map((name) => [name, names[name]])]);
  runner.value = scope.runner ?? "";
  const use = primary("Use these", async () => {
    const chosen = Object.fromEntries(Object.entries(lists).map(([name, list]) => [name, list.value()]));
    await rescope({ ...chosen, runs: runs.value ? Number(runs.value) : null, seed: seed.value || null, runner: runner.value || null });
    made.close();
  });
  const made = dialog("What the verdicts play", [
    h("p.note", {}, "Where nothing is ticked, the plan decides. The seed and the runner hold for every panel."),
    Object.entries(lists).map(([name, list]) => h("fieldset", {}, h("legend", {}, name), list.element)),
    h("div.row", {}, labelled("Runs for each cell", runs), labelled("Seed", seed), labelled("Runner", runner)),
  ], h("footer", {}, h("span.spring"), use));
}

function levelView(level) {
  const [mark, cells, fix] = [h("span"), h("div.cells"), h("div.fix")];
  const onclick = told(() => {
    isChosen = true;
    return element.open || post("look_at", { level });
  });
  const summary = h("summary", { onclick }, h("span", {}, `Level ${level}`), mark);
  const element = h("details.level", { "data-level": level, ontoggle: () => draw() }, summary, fix, cells);
  const latest = latestOnly();
  let stamp, drawnStamp, isChosen = false, wasMiss = false;
  cells.addEventListener("click", told(({ target }) => {
    const cell = target.closest(".cell");
    return cell && openCell(level, cell.dataset.index);
  }));
  const draw = told(async () => {
    const asked = stamp;
    if (element.open && asked && asked !== drawnStamp) {
      const { html } = await latest(get("level", { level }));
      if (asked !== stamp) return;
      const focused = [...cells.children].indexOf(document.activeElement);
      drawn(html, cells).children[focused]?.focus();
      drawnStamp = asked;
    }
    // Old figures stay, dimmed, so that nothing jumps. A newer one of the same check is no news.
    cells.classList.toggle("stale", !stamp || stamp.split(" ")[0] !== drawnStamp?.split(" ")[0]);
  });
  return {
    element,
    show(found, { isRunning, isPlaying, isWanted }) {
      const waiting = isPlaying ? [h("span.spinner"), "playing"] : isRunning ? "waiting" : "not played";
      fill(mark, found?.text ? badge(found) : h("span.note", {}, waiting));
      const isMiss = found?.style === "bad";
      if (!isChosen && (found?.text || isWanted || !wasMiss)) element.open = isMiss || isWanted;
      if (found?.text) wasMiss = isMiss;
      fix.inert = !found?.text;
      fix.classList.toggle("stale", fix.inert);
      if (found?.text && isMiss !== Boolean(fix.firstChild)) {
        const { styles, inputs } = state.scope;
        fill(fix, isMiss && primary("Fix this level", () => go("tuning", { fix: { levels: [level], styles, inputs } })));
      }
      stamp = found?.stamp;
      draw();
    },
  };
}

function whyNone({ game, scope, edits }) {
  if (!game.is_read) return busy("Reading the game");
  if (game.is_held) return empty("Not played", "An archive's code runs only when you choose Play.");
  if (game.problem || edits.problem) return empty("Not played", "Mend what is told above, and the verdicts will follow.");
  if (!game.has_plan) {
    const write = primary("Write a first plan", () => go("commands", { command: "init" }));
    return empty("Nothing plays this game yet", "You can edit its numbers already. Verdicts need a plan and a bot.", write);
  }
  if (!game.can_play) return empty("Nothing plays this game yet", "Name a `bot` or a `model` under `[runner]`.", button("Open the plan", () => go("plan")));
  return scope.paused ? empty("Paused", "Edits are not played until you resume.") : busy("Starting");
}

function statusOf(found) {
  const { status, task, playing, whole, order, levels } = found;
  const allBroke = { message: "Every run of a level broke", hint: "Mend the fault below. Saving a file plays it again." };
  if (status === "failed") {
    return problem(task.error ?? allBroke, button("Try again", () => post("check_again")), button("Open the plan and its code", () => go("plan")));
  }
  if (status !== "running") return null;
  const step = playing ? `Playing level ${playing}, ${Object.values(levels).filter((one) => one.text).length + 1} of ${order.length}`
    : whole ? "Pairing with the game on disk" : "Putting the levels together";
  const { label, done, total } = task?.progress ?? {};
  return [busy(label && !total ? `${step}. ${label}` : step), total > 0 && h("progress", { value: done, max: total }),
    task?.remarks.map((remark) => h("p.note", {}, prose(capitalized(remark))))];
}

export function verdicts() {
  const [status, answer, list, notes] = [h("div.status"), h("div.answer", { role: "status" }), h("div"), h("div.notes")];
  const pause = button("", () => rescope({ paused: !state.scope.paused }), { kind: "quiet" });
  const scope = button("Choose cells", chooseScope, { kind: "quiet" });
  const head = h("header", {}, h("h2", {}, "Verdicts"), h("span.spring"), scope, pause);
  const body = h("div.content", {}, status, answer, list, notes);
  const element = h("aside.verdicts", { "aria-label": "Verdicts" }, head, body);
  const views = new Map();
  watch((now) => [now.scope, now.game.can_play], ([{ paused, levels, styles, inputs }, canPlay]) => {
    fill(pause, paused ? "Resume" : "Pause");
    fill(scope, levels.length + styles.length + inputs.length ? "Only some cells" : "Choose cells");
    pause.hidden = scope.hidden = !canPlay;
  });
  watch((now) => now.verdicts?.answer, (html) => drawn(html, answer));
  watch((now) => now.verdicts?.notes, (html) => drawn(html, notes));
  watch((now) => now.verdicts ?? [now.game, now.scope, now.edits], () => {
    const found = state.verdicts;
    Object.assign(element.dataset, { status: found?.status ?? "none", check: found?.id ?? "" });
    fill(status, found ? statusOf(found) : whyNone(state));
    const played = new Set(found?.order);
    const levels = state.game.levels.filter((level) => played.has(level));
    for (const level of levels) {
      if (!views.has(level)) views.set(level, levelView(level));
      const isRunning = found.status === "running";
      const own = Object.hasOwn(found.levels, level) ? found.levels[level] : null;
      views.get(level).show(own, { isRunning, isPlaying: isRunning && found.playing === level, isWanted: level === found.order[0] });
    }
    const elements = levels.map((level) => views.get(level).element);
    if (elements.length !== list.children.length || elements.some((one, at) => one !== list.children[at])) fill(list, elements);
  });
  return element;
}
