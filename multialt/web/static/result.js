// The parts of one patient's result. Every colour has a word and a sign beside it.

import { budget, capital } from "./about.js";
import { breakable, bullets, chance, el, hint, listed, number, percent, section, table } from "./dom.js";

export const SIGNS = { healthy: "✓", sick: "!", "needs-exam": "?", unsure: "?", "no-skill": "–", named: "=", next: "→" };
const NOTICEABLE = 0.1;
const MOST_PULLS = 8;

export function banner(tone, title, ...children) {
  const sign = el("span", { class: "sign", "aria-hidden": "true" }, SIGNS[tone]);
  return el("div", { class: `outcome ${tone}` }, sign, el("h2", { id: "outcome", tabindex: -1 }, title), children);
}

export function outcome(model, { diagnosis, doubts }) {
  const why = doubts.length
    ? [el("p", {}, "The model cannot judge this patient:"), bullets(doubts.map((doubt) => `${doubt}.`))]
    : el("p", {}, diagnosis.reason);
  if (diagnosis.outcome === "healthy") return banner("healthy", "Healthy", why);
  if (diagnosis.outcome === "needs-exam") return banner("needs-exam", "Needs an exam", why);
  if (model.healthy === null) return banner("named", `Diagnosis: ${diagnosis.diagnosis}`, why);
  const isNamed = diagnosis.diagnosis !== null && model.classes.length > 2;
  return banner("sick", isNamed ? `Sick: ${diagnosis.diagnosis}` : "Sick", why);
}

export function probability(model, { diagnosis, probabilities }) {
  const subject = model.healthy === null ? probabilities[0].name : "being sick";
  const ratio = Number(diagnosis.likelihood_ratio);
  const shown = ratio < 0.001 ? "below 0.001" : ratio <= 1000 ? number(ratio, 3) : "above 1000";
  const assumed = model.prevalence === null ? "the classes' shares in training" : `a prevalence of ${percent(model.prevalence)}`;
  return el(
    "section",
    { id: "probability" },
    el("div", { class: "figure" }, el("h3", {}, `Probability of ${subject}`), el("strong", {}, chance(diagnosis.probability))),
    el("div", { class: "meter", "aria-hidden": "true" }, el("span", { "--share": percent(diagnosis.probability) })),
    hint(`Assuming ${assumed}. The likelihood ratio is ${shown}.`),
    model.classes.length > 2 && table(["Class", "Probability"], probabilities.map((each) => [each.name, chance(each.probability)])),
  );
}

export function votes(model, { diagnosis }) {
  const badge = (vote) => {
    const isWord = ["unsure", "no-skill"].includes(vote) || (model.healthy !== null && ["healthy", "sick"].includes(vote));
    const tone = isWord ? vote : "named";
    const sign = isWord && el("span", { "aria-hidden": "true" }, `${SIGNS[tone]} `);
    return el("span", { class: `badge ${tone}` }, sign, tone === "no-skill" ? "out of the vote" : vote);
  };
  const list = (members, prefix) =>
    el("ul", { class: "votes" }, members.map(({ name, alternatives }) => {
      const label = el("span", {}, name.startsWith(prefix) ? name.slice(prefix.length) : name);
      return el("li", {}, el("div", {}, label, badge(diagnosis[`vote_${name}`])), alternatives && list(alternatives, `${name}.`));
    }));
  return section("Votes", list(model.alternatives, ""));
}

function pulls(model, { influence, probabilities }, values) {
  const strong = influence.filter((each) => Math.abs(each.evidence) >= NOTICEABLE).slice(0, MOST_PULLS);
  if (!strong.length) return section("What moved it", hint("No single measurement moved it much."));
  const ways = model.healthy === null ? [`against ${probabilities[0].name}`, "for it"] : ["towards healthy", "towards sick"];
  const ends = ways.map((way) => way.replace("towards ", ""));
  const tones = model.healthy === null ? ["no-skill", "named"] : ["healthy", "sick"];
  const longest = Math.max(1, Math.abs(strong[0].evidence));
  const pull = ({ name, evidence }) => {
    const side = Number(evidence > 0);
    const bar = el("span", { class: `${tones[side]} ${side ? "for" : "against"}`, "--share": percent(Math.abs(evidence) / longest) });
    const words = `${ways[side]}, by ${number(Math.abs(evidence), 2)}`;
    return el(
      "li",
      { class: "pull" },
      el("span", {}, breakable(name), " ", el("span", { class: "quiet" }, values.get(name))),
      el("div", { class: "track", role: "img", "aria-label": words, title: capital(words) }, bar),
    );
  };
  const key = el("div", { class: "ways" }, el("span", {}, `← ${ends[0]}`), el("span", {}, `${ends[1]} →`));
  return section(
    "What moved it",
    el("div", { class: "pull", "aria-hidden": "true" }, el("span"), key),
    el("ul", { class: "pulls" }, strong.map(pull)),
    hint("Each bar compares this patient's value with the usual one in training. It is no proof of cause."),
  );
}

/** The figures of a patient who cannot be judged rest on a value in doubt, so they are not shown. */
export function ordinaryResult(model, answer, values) {
  if (answer.doubts.length) return [outcome(model, answer)];
  return [
    outcome(model, answer),
    probability(model, answer),
    answer.blank.length > 0 && el("p", { class: "notice" }, `Not measured, so taken as usual: ${listed(answer.blank)}.`),
    votes(model, answer),
    pulls(model, answer, values),
    budget(model),
  ];
}
