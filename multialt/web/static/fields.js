// One control for each of the model's inputs.

import { breakable, el, listed, number, show } from "./dom.js";

export const UNAVAILABLE = Symbol("unavailable"); // not a text, which could be a category
const OTHER = "none of these"; // a model does not name a rare category, and a blank would hide it from the guard
const NARROW_CHARACTERS = 17;

/** What an input held in training. */
export function expected(input) {
  if (input.always) return `always ${listed(input.always)}`;
  return input.categories ? listed(input.categories) : `${number(input.low)} to ${number(input.high)}`;
}

function controlFor(input, common) {
  if (input.categories) {
    const choices = [...input.categories, OTHER].map((category) => el("option", { value: category }, category));
    return el("select", common, el("option", { value: "", "aria-label": "Not measured" }, "—"), choices);
  }
  // type=number would turn a typo into a blank, and a phone's decimal keypad may have no minus.
  const isDecimal = input.low >= 0 && input.codes.length === 0;
  return el("input", { ...common, inputmode: isDecimal ? "decimal" : "text", spellcheck: "false" });
}

function helpFor(input) {
  if (input.categories) return null;
  const parts = [`Training: ${expected(input)}`];
  if (input.codes?.length) parts.push(`Codes: ${listed(input.codes)}`);
  if (input.missing.length) parts.push(`Not measured: ${listed(input.missing)}`);
  return parts.join(". ");
}

export class Field {
  constructor(input, id, help = helpFor(input)) {
    this.input = input;
    this.name = input.name;
    this.control = controlFor(input, { id, "aria-describedby": `${id}-hint ${id}-note ${id}-kept`, oninput: () => this.touch() });
    this.hint = el("p", { id: `${id}-hint`, class: "hint" }, help);
    this.note = el("p", { id: `${id}-note`, class: "remark" });
    this.keptNote = el("p", { id: `${id}-kept`, class: "kept" });
    this.below = el("div", {}, this.hint, this.note, this.keptNote);
    this.label = el("label", { for: id }, breakable(input.title));
    const isWide = input.categories?.some((category) => category.length > NARROW_CHARACTERS);
    this.element = el("div", { class: isWide ? "field wide" : "field" }, this.label, this.control, this.below);
  }

  /** The text as typed, since the server alone reads numbers; null for a blank. */
  get value() {
    return this.control.value.trim() || null;
  }

  set value(text) {
    this.control.value = text ?? "";
    this.touch();
  }

  /** Whether the value is left over from the last outcome, which may have been another patient's. */
  get isKept() {
    return this.keptNote.hasChildNodes();
  }

  set isKept(isKept) {
    show(this.keptNote, isKept && "Kept from before");
  }

  touch() {
    this.say("");
    this.isKept = false;
  }

  say(text, isProblem = false) {
    show(this.note, text || null).className = isProblem ? "problem" : "remark";
    this.control.setAttribute("aria-invalid", isProblem);
  }

  complain(message) {
    this.say(message, true);
    this.control.focus();
  }

  /** Say where the server's reading, a number or undefined for a blank, may surprise. */
  remarkOn(read) {
    if (this.input.type !== "numeric" || !this.control.value.trim()) return this.say("");
    if (read === undefined) return this.say("Read as not measured.");
    this.say(read === Number(this.value.replace(",", ".")) ? "" : `Read as ${number(read, 12)}.`);
  }

  /** Add the server's mark of an odd value. */
  flag({ note, is_mistake: isMistake }) {
    this.say(`${this.note.textContent} ${note}`.trim(), isMistake);
  }
}
