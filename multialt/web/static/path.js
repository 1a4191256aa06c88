// What a patient's tests have cost, and how each result moved the evidence between the bounds.

import { breakable, counted, el, hint, listed, number, percent, section, table } from "./dom.js";
import { labelOf, our } from "./words.js";

const FEWEST_DIGITS = 2;
const MOST_DIGITS = 7; // the model takes anything closer for a tie

export const price = (amount) =>
  amount.toLocaleString("en", { minimumFractionDigits: Number.isInteger(amount) ? 0 : 2, maximumFractionDigits: amount < 1 ? 4 : 2 });

export function spending(model, { path }, unavailable) {
  const { spent, tests } = path.at(-1);
  return el(
    "section",
    { id: "spending" },
    el("div", { class: "figure" }, el("h3", {}, "Spent so far"), el("strong", {}, price(spent))),
    el("div", { class: "meter", "aria-hidden": "true" }, el("span", { "--share": percent(spent / (model.full_price || 1)) })),
    hint(`${counted(tests, "test")} of ${model.inputs.length}. All of them together cost ${price(model.full_price)}.`),
    unavailable.length > 0 && hint(`Unavailable: ${listed(unavailable.map(labelOf))}.`),
  );
}

const stepName = (step, values) =>
  step.name === null ? "At the start" : [breakable(labelOf(step.name)), " ", el("span", { class: "quiet" }, values.get(step.name))];

/** The evidence and its bounds, with as many digits as it takes to see on which side of each it lies. */
function inWords({ evidence, low, high }, ends) {
  let digits = FEWEST_DIGITS;
  const looksEqual = () => [low, high].some((bound) => bound !== null && number(bound, digits) === number(evidence, digits));
  while (looksEqual() && digits < MOST_DIGITS) digits += 1;
  const isTie = looksEqual();
  if (isTie) digits = FEWEST_DIGITS;
  return (
    `Evidence ${number(evidence, digits)}` +
    (isTie ? ", on the bound and not past it" : "") +
    (low === null ? "" : `; ${ends[0]} below ${number(low, digits)}`) +
    (high === null ? "" : `; ${ends[1]} above ${number(high, digits)}`)
  );
}

export function evidencePath(model, { path }, values) {
  const isByClass = model.bounds !== "held-out" && model.classes.length > 2;
  return isByClass ? classesLeft(path, values) : betweenBounds(model, path, values);
}

/** Textbook bounds test each of several classes by itself, so no one pair of bounds could be drawn. */
function classesLeft(path, values) {
  const rows = path.map((step) => [stepName(step, values), breakable(listed(step.candidates) || "none")]);
  return section(
    "Classes left after each result",
    el("div", { id: "path", class: "inputs" }, table(["Result", "Not ruled out"], rows)),
    hint("Each class is tested against a bound of its own, and a later result may bring it back."),
  );
}

/** A row for each result. A bound that no evidence could pass is null, and has no zone. */
function betweenBounds(model, path, values) {
  if (path.some((step) => step.evidence === null)) return null;
  const figures = path.flatMap((step) => [step.evidence, step.low, step.high]).filter((each) => each !== null);
  const reach = 1.2 * Math.max(1, ...figures.map(Math.abs));
  const at = (evidence) => percent((evidence + reach) / (2 * reach));
  const ends = model.healthy === null ? ["one class is left", "several"] : ["healthy", our`sick`];
  const row = (step, place) => {
    const before = path[Math.max(place - 1, 0)].evidence;
    const [from, to] = [Math.min(before, step.evidence), Math.max(before, step.evidence)];
    return el(
      "li",
      { class: "pull" },
      el("span", {}, stepName(step, values)),
      el("div", { class: "lane", role: "img", "aria-label": inWords(step, ends), title: inWords(step, ends) },
        step.low !== null && el("span", { class: `zone below ${model.healthy === null ? "named" : "healthy"}`, "--at": at(step.low) }),
        step.high !== null && el("span", { class: "zone above sick", "--at": at(step.high) }),
        el("span", { class: "move", "--from": at(from), "--at": at(to) }),
        el("span", { class: "dot", "--at": at(step.evidence) })),
    );
  };
  const meaning = model.healthy === null
    ? "The dot is how far the second-best class is from being ruled out."
    : "The dot is the log likelihood ratio after each result. The bounds move with the results in hand.";
  const key = el("div", { class: "ways" }, el("span", {}, `← ${ends[0]}`), el("span", {}, `${ends[1]} →`));
  return section(
    "Evidence between the bounds",
    el("div", { class: "pull", "aria-hidden": "true" }, el("span"), key),
    el("ol", { id: "path", class: "pulls" }, path.map(row)),
    hint(`${inWords(path.at(-1), ends)}. ${meaning}`),
    model.healthy !== null && model.classes.length > 2 && hint(our`To be cleared, a patient must also have every disease ruled out.`),
  );
}
