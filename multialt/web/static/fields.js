// One control for each of the model's inputs.

import { breakable, el, number, show } from "./dom.js";

export const UNAVAILABLE = Symbol("unavailable"); // not a text, which could be a category
const NARROW_CHARACTERS = 17;

export const rangeOf = (input) => `${number(input.low)} to ${number(input.high)}`;

export class Field {
  constructor(input, id) {
    this.input = input;
    this.name = input.name;
    const common = { id, "aria-describedby": `${id}-hint ${id}-note`, oninput: () => this.say("") };
    if (input.categories) {
      const choices = input.categories.map((category) => el("option", { value: category }, category));
      this.control = el("select", common, el("option", { value: "", "aria-label": "Not measured" }, "—"), choices);
    } else {
      // type=number would turn a typo into a blank, and a phone's decimal keypad may have no minus.
      this.control = el("input", { ...common, inputmode: input.low < 0 ? "text" : "decimal", spellcheck: "false" });
    }
    this.hint = el("p", { id: `${id}-hint`, class: "hint" }, !input.categories && `Training: ${rangeOf(input)}`);
    this.note = el("p", { id: `${id}-note`, class: "remark" });
    this.below = el("div", {}, this.hint, this.note);
    this.label = el("label", { for: id }, breakable(this.name));
    const isWide = input.categories?.some((category) => category.length > NARROW_CHARACTERS);
    this.element = el("div", { class: isWide ? "field wide" : "field" }, this.label, this.control, this.below);
  }

  /** The text as typed, since the server alone reads numbers; null for a blank. */
  get value() {
    return this.control.value.trim() || null;
  }

  set value(text) {
    this.control.value = text ?? "";
    this.say("");
  }

  say(text, isProblem = false) {
    show(this.note, text || null).className = isProblem ? "problem" : "remark";
    this.control.setAttribute("aria-invalid", isProblem);
  }

  complain(message) {
    this.say(message.replace(`${this.name}: `, ""), true);
    this.element.hidden = false;
    this.control.focus();
  }

  /** Say where the server's reading, a number or undefined for a blank, may surprise. */
  remarkOn(read) {
    if (this.input.categories || !this.control.value.trim()) return;
    if (read === undefined) return this.say("Read as not measured.");
    const remarks = [];
    if (read !== Number(this.value.replace(",", "."))) remarks.push(`Read as ${number(read, 12)}.`);
    if (read < this.input.low || read > this.input.high) remarks.push("Outside the training range.");
    this.say(remarks.join(" "));
  }
}
