// The parts of one patient's result. Every colour has a word and a sign beside it.

import { budget } from "./about.js";
import { breakable, bullets, chance, el, hint, listed, number, percent, section, table } from "./dom.js";
import { capital, labelOf, our, reworded } from "./words.js";

export const SIGNS = { healthy: "✓", sick: "!", "needs-exam": "?", unsure: "?", "no-skill": "–", named: "=", next: "→" };
const NOTICEABLE = 0.1;
const MOST_PULLS = 8;

export function banner(tone, title, ...children) {
  const sign = el("span", { class: "sign", "aria-hidden": "true" }, SIGNS[tone]);
  return el("div", { class: `outcome ${tone}` }, sign, el("h2", { id: "outcome", tabindex: -1 }, title), children);
}

export function badge(tone, text) {
  const sign = tone !== "named" && el("span", { "aria-hidden": "true" }, `${SIGNS[tone]} `);
  return el("span", { class: `badge ${tone}` }, sign, breakable(text));
}

export function oddValues(marks) {
  const line = (mark) =>
    el("li", {}, mark.is_mistake ? badge("sick", "Likely mistake") : badge("needs-exam", "Unusual"), ` ${mark.text}.`);
  return marks.length > 0 && el("ul", { id: "odd-values" }, marks.map(line));
}

/** The figures would rest on a value in doubt, so they are not shown. */
export const isInDoubt = ({ doubts, marks }) => doubts.length > 0 || marks.some((mark) => mark.is_mistake);

function explanation({ grounds, doubts, marks, limits }) {
  const limited = limits.length > 0 && ` Read as a limit: ${listed(limits.map(labelOf))}.`;
  if (!doubts.length) return [el("p", {}, grounds, limited), oddValues(marks)];
  const others = doubts.filter((doubt) => !marks.some((mark) => mark.text === doubt));
  return [
    el("p", {}, our`The model cannot judge this patient:`),
    oddValues(marks),
    others.length > 0 && bullets(others.map((doubt) => `${doubt}.`)),
  ];
}

export function outcome(model, answer) {
  const { diagnosis } = answer;
  const why = explanation(answer);
  if (diagnosis.outcome === "healthy") return banner("healthy", "Healthy", why);
  if (diagnosis.outcome === "needs-exam") {
    const advice = answer.doubts.length ? our`Check the values. If they are right, refer the patient to an expert.` : our`Refer the patient to an expert.`;
    return banner("needs-exam", our`Needs an exam`, why, el("p", {}, el("strong", {}, advice)));
  }
  if (model.healthy === null) return banner("named", `Diagnosis: ${diagnosis.diagnosis}`, why);
  const isNamed = diagnosis.diagnosis !== null && model.classes.length > 2;
  return banner("sick", isNamed ? our`Sick: ${diagnosis.diagnosis}` : our`Sick`, why);
}

const whyNotLikeliest = (name) =>
  `Why not ${name}, the likeliest class? A probability also counts how common each class is. ` +
  our`The outcome follows the evidence alone, and for this patient that is past the point at which ${name} is ruled out.`;

export function probability(model, { diagnosis, probabilities, candidates }) {
  const likeliest = probabilities[0].name;
  const subject = model.healthy === null ? likeliest : our`being sick`;
  const ratio = Number(diagnosis.likelihood_ratio);
  const shown = ratio < 0.001 ? "below 0.001" : ratio <= 1000 ? number(ratio, 3) : "above 1000";
  const assumed = model.prevalence === null ? "the classes' shares in training" : `a prevalence of ${percent(model.prevalence)}`;
  const row = (each) => [breakable(each.name), candidates.includes(each.name) ? "no" : "yes", chance(each.probability)];
  return el(
    "section",
    { id: "probability" },
    el("div", { class: "figure" }, el("h3", {}, `Probability of ${subject}`), el("strong", {}, chance(diagnosis.probability))),
    el("div", { class: "meter", "aria-hidden": "true" }, el("span", { "--share": percent(diagnosis.probability) })),
    hint(`Assuming ${assumed}. The likelihood ratio is ${shown}.`),
    !candidates.includes(likeliest) && el("p", { class: "notice" }, whyNotLikeliest(likeliest)),
    model.classes.length > 2 && table(["Class", "Ruled out", "Probability"], probabilities.map(row)),
  );
}

export function votes(model, { diagnosis }) {
  const cast = (vote) => {
    if (vote === "no-skill") return badge(vote, "out of the vote");
    const isWord = vote === "unsure" || (model.healthy !== null && ["healthy", "sick"].includes(vote));
    return isWord ? badge(vote, reworded(vote)) : badge("named", vote);
  };
  const list = (members, prefix) =>
    el("ul", { class: "votes" }, members.map(({ name, alternatives }) => {
      const label = el("span", {}, name.startsWith(prefix) ? name.slice(prefix.length) : name);
      return el("li", {}, el("div", {}, label, cast(diagnosis[`vote_${name}`])), alternatives && list(alternatives, `${name}.`));
    }));
  return section("Votes", list(model.alternatives, ""));
}

function pulls(model, { influence, probabilities }, values) {
  const strong = influence.filter((each) => Math.abs(each.evidence) >= NOTICEABLE).slice(0, MOST_PULLS);
  if (!strong.length) return section("What moved it", hint("No single measurement moved it much."));
  const ways = model.healthy === null ? [`against ${probabilities[0].name}`, "for it"] : ["towards healthy", our`towards sick`];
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
      el("span", {}, breakable(labelOf(name)), " ", el("span", { class: "quiet" }, values.get(name))),
      el("div", { class: "track", role: "img", "aria-label": words, title: capital(words) }, bar),
    );
  };
  const key = el("div", { class: "ways" }, el("span", {}, `← ${ends[0]}`), el("span", {}, `${ends[1]} →`));
  return section(
    "What moved it",
    el("div", { class: "pull", "aria-hidden": "true" }, el("span"), key),
    el("ul", { class: "pulls" }, strong.map(pull)),
    hint(our`Each bar compares this patient's value with the usual one in training. It is no proof of cause.`),
  );
}

export function ordinaryResult(model, answer, values) {
  if (isInDoubt(answer)) return [outcome(model, answer)];
  return [
    outcome(model, answer),
    probability(model, answer),
    answer.blank.length > 0 && el("p", { class: "notice" }, `Not measured, so taken as usual: ${listed(answer.blank.map(labelOf))}.`),
    votes(model, answer),
    pulls(model, answer, values),
    budget(model),
  ];
}
