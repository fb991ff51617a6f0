// Populations, careers, modes, matchups and drift.

import { state } from "./api.js";
import { button, empty, fill, go, tabs } from "./dom.js";
import { study } from "./study.js";

export function panel(section) {
  const idle = (title, text) => state.game.has_career ? empty(title, text)
    : empty("The plan has no career yet", "Add a `[career]` section, which says what a run pays and what that buys.", button("Open the plan", () => go("plan")));
  const part = (name, first, verb, waiting) => () => study(name, { slot: `long_game:${name}`, first, verb, idle: waiting });
  fill(section, tabs({
    Population: part("population", ["players", "days"], "Follow players", idle("Who keeps playing?", "Retention, power and money, by day and by cohort.")),
    Career: part("career", ["styles", "runs"], "Play careers", idle("Does the economy hold?", "Whole progressions from a fresh save, with a flag for each wall, grind and glut.")),
    Modes: part("mode", ["runs"], "Judge the mode"),
    Matchups: part("matchups", ["pick", "runs"], "Play the matchups", empty("Is any pick too strong?", "Each against each, with ratings and pick rates. It needs `[matchups]` in the plan.")),
    Drift: part("drift", ["knobs", "runs"], "Follow the types", empty("Whom does a change favour?", "Types of player, against a value and each knob. It needs `[drift]` in the plan.")),
  }).element);
}
