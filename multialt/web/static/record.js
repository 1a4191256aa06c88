// A model's record: where it was fitted and adapted, and what was measured of it since.

import { count, el, hint, percent, section, table } from "./dom.js";
import { capital, our, reworded } from "./words.js";

const RATES = {
  missed: "Sick patients called healthy",
  false_alarms: "Healthy patients called sick",
  ruled_out: "Wrongly ruled out",
  referred: "Referred",
};

function inWords({ kind, where, date, patients }) {
  const cohort = patients === null ? "" : our` on ${count(patients)} patients`;
  const file = where === null ? "" : ` of ${where}`;
  return `${capital(kind)}${cohort}${file} (${date ?? "multialt 0.1"}).`;
}

/** The step that made the model what it is now. */
export const origin = (model) => inWords(model.history.findLast((event) => ["fitted", "adapted"].includes(event.kind)));

function rates(event) {
  const row = ({ rate, among, value, low, high, budget, broken }) => [
    [reworded(RATES[rate] ?? rate), among !== null && hint(among)],
    [budget === null ? "—" : percent(budget), broken && el("p", { class: "problem" }, "broken")],
    [percent(value), hint(`${percent(low)} to ${percent(high)}`)],
  ];
  return event.rates.length > 0 && table(["Rate", "Budget", "Measured, with 95% interval"], event.rates.map(row));
}

export function record(model) {
  const step = (event) => el("li", {}, el("p", {}, inWords(event)), rates(event));
  return section("Record", el("ol", { id: "record" }, model.history.map(step)));
}
