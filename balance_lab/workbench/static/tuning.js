// Sweep and fix.

import { empty, fill, tabs } from "./dom.js";
import { study } from "./study.js";
import { sweepChart } from "./sweep_chart.js";

export function panel(section) {
  const parts = tabs({
    Sweep: () => study("sweep", {
      first: ["knobs", "levels", "points"],
      verb: "Sweep",
      above: sweepChart(),
      idle: empty("Find the range that works", "Name a knob of the plan and a level. Or pick a value under Numbers, and choose Sweep this value."),
    }),
    Fix: () => study("tune", {
      first: ["levels", "knobs", "minutes"],
      verb: "Find a fix",
      idle: empty("Let it find the fix", "It searches, confirms on fresh runs, and offers the result as pending edits. No file changes."),
    }),
    Compare: () => study("compare", {
      slot: "tuning:compare",
      first: ["revision", "levels"],
      verb: "Compare",
      idle: empty("See all that your edits move", "It plays the same seeds with the pending edits and without, or against a git revision."),
    }),
  });
  fill(section, parts.element);
  return ({ sweep, fix } = {}) => {
    if (sweep) parts.show("Sweep").setForm(sweep);
    if (!fix) return;
    const search = parts.show("Fix");
    search.setForm(fix);
    search.run();
  };
}
