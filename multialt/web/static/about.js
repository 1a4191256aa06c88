// What a user must know of the model: its purpose, warnings, budget and inputs.

import { breakable, bullets, count, counted, el, hint, listed, percent, section, table } from "./dom.js";
import { expected } from "./fields.js";
import { record } from "./record.js";
import { capital, our, reworded } from "./words.js";

const RATES = { missed: "called healthy", false_alarms: "called sick", ruled_out: "wrongly ruled out" };

export function purpose(model) {
  const diseases = listed(model.classes.filter((name) => name !== model.healthy), 6);
  const tells = model.healthy === null ? `Tells apart ${diseases}` : `Tells ${model.healthy} from ${diseases}`;
  return `${tells}, ${model.sequential ? "one test at a time" : `by ${counted(model.inputs.length, "measurement")}`}.`;
}

export function warnings(model) {
  const texts = [...model.broken, ...model.warnings];
  return texts.length > 0 && el("div", { class: "notice" }, el("strong", {}, "Before you use this model"), bullets(texts));
}

/** `among` may hold the user's names, as in "flu patients with ward = A". */
function errorOf({ rate, among }) {
  const whom = among.replace(/(^sick)? patients(?=$| with )/, reworded);
  return `${rate === "ruled_out" ? whom : capital(whom)} ${reworded(RATES[rate] ?? rate)}`;
}

export function budget(model) {
  if (!model.budget.length) {
    return section("Error budget", hint(`${model.sequential ? `The textbook bounds “${model.bounds}” keep` : `The rule “${model.rule}” keeps`} no error budget.`));
  }
  const rows = model.budget.map((promise) => [
    [
      breakable(errorOf(promise)),
      hint(`${count(promise.patients)} in training`),
    ],
    percent(promise.budget),
    percent(promise.upper_bound),
  ]);
  const kept = model.confidence ? `with probability ${percent(model.confidence)}` : "on average over cohorts";
  return section(
    "Error budget",
    table(["Error", "Budget", "95% upper bound"], rows),
    model.broken.map((text) => el("p", { class: "error" }, text)),
    hint(our`The budget is kept approximately, ${kept}, for patients like those in training. This one model's true rate may be as high as the bound.`),
  );
}

export function about(model) {
  const inputs = [...model.inputs, ...model.constants].map((input) => [
    [breakable(input.title), input.label !== null && hint(input.name)],
    expected(input),
  ]);
  return [
    el("h2", {}, "How to read an outcome"),
    el("p", {}, model.sequential
      ? "The model asks for one test at a time, and stops when the evidence passes a bound or no test is worth its price."
      : our`Several alternatives, each a different hypothesis about the data, vote on the patient.`),
    el("p", {}, our`“Needs an exam” means that the model cannot decide, or that a value cannot be trusted. It never means healthy.`),
    model.prevalence !== null &&
      el("p", {}, our`Probabilities assume that ${percent(model.prevalence)} of patients are sick. Where the share differs, they are too high or too low.`),
    budget(model),
    record(model),
    section("Inputs", el("div", { class: "inputs" }, table(["Measurement", "In training"], inputs))),
    model.absent.length > 0 && hint(`Not measured at this site: ${listed(model.absent)}.`),
  ];
}
