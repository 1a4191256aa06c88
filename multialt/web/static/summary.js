// What a file's diagnoses come to. What kept patients from being judged comes first: it is no finding about them.

import { actions, breakable, bullets, button, chance, count, counted, el, hint, listed, percent, section, table } from "./dom.js";
import { expected } from "./fields.js";
import { badge, SIGNS } from "./result.js";
import { labelOf, our } from "./words.js";

function causes(model, { not_judged: notJudged, findings, columns }, total, trust) {
  const atFault = [...model.inputs, ...model.constants].filter((input) => columns.some(({ name }) => name === input.name));
  const inTraining = (input) => `${input.name}: ${expected(input)} ${input.unit ?? ""}`.trim();
  const trustable = columns.filter((column) => column.can_be_trusted);
  const lead = notJudged > 0 ? our`${count(notJudged)} of ${count(total)} patients could not be judged` : "This file differs from training";
  return el(
    "div",
    { id: "causes", class: "notice" },
    el("h3", {}, lead),
    bullets(findings),
    atFault.length > 0 && el("p", {}, `In training, ${atFault.map(inTraining).join("; ")}.`),
    trustable.length > 0 && [
      el("p", {}, our`Correct the file, or trust a column if its values are right and the patients really differ. The error budget may not hold for them.`),
      actions(trustable.map(({ name }) => button(`Trust ${name} and run again`, () => trust(name)))),
    ],
  );
}

function tiles(model, { outcomes, not_judged: notJudged }) {
  const tile = (tone, patients, words) =>
    el("li", { class: tone }, el("strong", {}, count(patients)), el("span", { "aria-hidden": "true" }, `${SIGNS[tone]} `), words);
  const decided = model.healthy === null
    ? tile("named", outcomes.sick, "with a diagnosis")
    : [tile("healthy", outcomes.healthy, "healthy"), tile("sick", outcomes.sick, our`sick`)];
  return el(
    "ul",
    { class: "counts" },
    decided,
    tile("needs-exam", outcomes["needs-exam"] - notJudged, our`undecided: need an exam`),
    notJudged > 0 && tile("no-skill", notJudged, "not judged"),
  );
}

function diseases({ outcomes, diagnoses }) {
  const unnamed = diagnoses.reduce((left, each) => left - each.count, outcomes.sick);
  const parts = diagnoses.map((each) => `${each.name} ${count(each.count)}`);
  if (unnamed > 0) parts.push(our`no single disease ${count(unnamed)}`);
  return parts.length > 0 && el("p", { id: "diseases" }, `By diagnosis: ${parts.join(", ")}.`);
}

function outcomeOf(model, row) {
  if (row.outcome === "healthy") return badge("healthy", "healthy");
  if (row.outcome === "needs-exam") return badge("needs-exam", our`needs an exam`);
  if (model.healthy === null) return badge("named", String(row.diagnosis));
  return badge("sick", row.diagnosis !== null && model.classes.length > 2 ? our`sick: ${row.diagnosis}` : our`sick`);
}

function patients(model, { header: [id], rows }, total) {
  const line = (row) => [
    breakable(String(row[id] ?? "—")),
    outcomeOf(model, row),
    row.outcome === "needs-exam" ? "—" : chance(row.probability),
    row.reason,
  ];
  const probability = model.healthy === null ? "Probability" : our`Probability of being sick`;
  return section(
    our`Patients`,
    rows.length < total && hint(`These are the first ${count(rows.length)}. A download has all ${count(total)}.`),
    el("div", { class: "scrolling", role: "group", "aria-label": our`Patients`, tabindex: 0 }, table([id, "Outcome", probability, "Reason"], rows.map(line))),
    model.prevalence !== null && hint(`Probabilities assume a prevalence of ${percent(model.prevalence)}.`),
  );
}

function reading({ notices, left_off: leftOff }) {
  const more = leftOff > 0 ? [`There are ${count(leftOff)} more notices: 'multialt diagnose' shows all.`] : [];
  const style = notices.length > 1 ? "notice" : "hint";
  return notices.length > 0 && el("div", { class: style }, el("strong", {}, "How the file was read"), bullets([...notices, ...more]));
}

export function fileReport(model, job, answer, downloads, trust) {
  const total = Object.values(answer.outcomes).reduce((sum, each) => sum + each);
  return [
    el("h2", {}, `${job.name}: ${counted(total, "row")}`),
    answer.findings.length > 0 && causes(model, answer, total, trust),
    job.trusted.length > 0 && el("p", { class: "notice" }, `Trusted on your word: ${listed(job.trusted.map(labelOf))}.`),
    tiles(model, answer),
    diseases(answer),
    downloads,
    reading(answer),
    patients(model, answer, total),
  ];
}
