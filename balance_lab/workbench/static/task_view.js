// The latest job of one place on the page: busy, failed, or its result.

import { get, latestOnly, post, state, watch } from "./api.js";
import { busy, button, capitalized, detailOf, download, drawn, fill, go, h, primary, problem, prose } from "./dom.js";

export const isOver = (task) => !["waiting", "running"].includes(task.status);

// All that there is to say of a job but its result.
export function taskStatus(slot) {
  const [line, bar, ending] = [h("span"), h("progress"), h("div")];
  const cancel = button("Cancel", () => post("cancel", { task: state.tasks[slot].id }));
  const running = h("div.row.running", {}, line, bar, cancel);
  const stop = watch((now) => now.tasks[slot], (task) => {
    running.hidden = !task || isOver(task);
    const { label = "Working", done, total } = task?.progress ?? {};
    const text = task?.status === "waiting" ? "Waiting for another job to end" : label;
    if (line.textContent !== text) fill(line, busy(text));
    Object.assign(bar, { hidden: !total, max: total || 1, value: done ?? 0 });
    fill(ending, task?.remarks.map((remark) => h("p.note", {}, prose(capitalized(remark)))), task?.error && problem(task.error),
      task?.status === "cancelled" && h("p.note", {}, "Cancelled. Run it again when you like."));
  });
  return { element: h("div", {}, running, ending), stop };
}

// `idle` is seen before the first job. `above` draws more of each answer, also while the job runs.
export function taskView(slot, { idle, above, isBare = false } = {}) {
  const status = taskStatus(slot);
  const [before, outdated, offer, result, footer] = [h("div"), h("div"), h("div"), h("div.drawn-result"), h("div.row.source")];
  const element = h("div.task", { "data-slot": slot }, before, status.element, outdated, offer, above?.element, result, footer);
  const latest = latestOnly();

  async function show(task) {
    fill(before, !task && idle);
    const shown = task ? await latest(get("shown", { task: task.id })).catch((error) => ({ error })) : {};
    above?.show(shown);
    // A bare view is run again at each edit, and should not flicker.
    if (!isBare || !task || isOver(task)) drawn(shown.html, result);
    if (shown.error && state.tasks[slot]?.id === task.id) fill(result, problem(detailOf(shown.error)));
    result.classList.toggle("stale", Boolean(task) && !isOver(task));
    const take = primary("Use as pending edits", async () => {
      await post("offer", { task: task.id });
      go("numbers");
    });
    fill(offer, shown.has_fix && h("div.row.offer", {}, h("span", {}, "No file has changed. Try the fix in the grid, then apply it."), take));
    fill(footer, shown.html && !isBare && [h("code", {}, shown.line), button("Save JSON", () => download(`api/result_json?task=${task.id}`))]);
    element.dataset.status = task?.status ?? "none";
  }

  const stops = [
    status.stop,
    watch(({ tasks: { [slot]: task } }) => task && { id: task.id, status: task.status, rows: above && task.rows }, show),
    // A sweep that is under way, or was cut short, has verdicts on its chart too.
    watch(({ tasks: { [slot]: task }, revision }) => !isBare && (task?.status === "done" || (above && task?.rows > 0)) && task.is_of_game && task.revision !== revision, (isOld) => {
      fill(outdated, isOld && h("p.warning", {}, "The game or the pending edits have changed since this was started."));
    }),
  ];
  return { element, stop: () => stops.forEach((stop) => stop()) };
}
