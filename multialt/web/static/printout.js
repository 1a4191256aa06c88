// What lets a result stand alone, as on paper: whose it is, when it was made, and from which values.

import { breakable, button, el, hint, listed } from "./dom.js";
import { UNAVAILABLE } from "./fields.js";

const MOST_KEPT = 5;
const MOST_BLANKS = 40;

export function heading(identifier) {
  const now = new Date();
  const when = now.toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  const who = identifier === null ? el("span", { class: "on-paper" }, "Identifier: ____________________") : el("strong", {}, identifier);
  return el("div", { id: "heading" }, who, el("time", { datetime: now.toISOString() }, when), button("Print", () => print()));
}

export function keptValues(fields) {
  const kept = fields.filter((field) => field.isKept).map((field) => field.input.title);
  return kept.length > 0 && el("p", { id: "kept", class: "notice" }, `Kept from before, and not typed again: ${listed(kept, MOST_KEPT)}.`);
}

/** On screen the form shows these. A long list of blanks is left out. */
export function measurements(fields) {
  const filled = fields.filter((field) => field.value !== null);
  const blanks = fields.length - filled.length;
  const line = ({ input, value }) =>
    el("div", {}, el("dt", {}, breakable(input.title)), el("dd", {}, value === UNAVAILABLE ? "unavailable" : (value ?? "—")));
  return el(
    "section",
    { id: "measurements", class: "on-paper" },
    el("h3", {}, "Measurements"),
    el("dl", {}, (blanks > MOST_BLANKS ? filled : fields).map(line)),
    blanks > MOST_BLANKS && hint("The others were left blank."),
  );
}
