// What each option is worth, against how often it is picked.

import { empty, fill, tabs } from "./dom.js";
import { study } from "./study.js";

export function panel(section) {
  const needs = "The bot or the model must list its options with `run.choose`, and players must be trained first.";
  fill(section, tabs({
    Worth: () => study("choices", { first: ["levels", "runs"], verb: "Rank the options", idle: empty("Find the must-picks and the useless", needs) }),
    Training: () => study("train", { slot: "choices:train", first: ["runs"], verb: "Train players" }),
  }).element);
}
