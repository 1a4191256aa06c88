// The conversation with a model that orders tests one at a time. The server remembers nothing between turns.

import { budget } from "./about.js";
import { byId, el, show } from "./dom.js";
import { Field, UNAVAILABLE } from "./fields.js";
import { evidencePath, price, spending } from "./path.js";
import { PatientView } from "./patient.js";
import { banner, outcome, probability, votes } from "./result.js";

/** A field of a test, which has a price and may be out of reach. */
class TestField extends Field {
  constructor(input, id) {
    super(input, id);
    const oninput = () => (this.value = this.mark.checked ? UNAVAILABLE : null);
    this.mark = el("input", { type: "checkbox", "aria-label": `${this.name} is unavailable`, oninput });
    this.hint.append(el("span", { class: "price" }, `Price: ${price(input.cost)}`));
    this.offer = el("label", { class: "check hint" }, this.mark, "Unavailable");
    this.below.append(this.offer);
    this.control.addEventListener("input", () => this.#offerIfBlank());
  }

  #offerIfBlank() {
    this.offer.style.visibility = this.control.value.trim() ? "hidden" : "";
  }

  get value() {
    return this.mark.checked ? UNAVAILABLE : super.value;
  }

  set value(text) {
    this.mark.checked = this.control.disabled = text === UNAVAILABLE;
    super.value = this.mark.checked ? null : text;
    this.#offerIfBlank();
  }
}

export class ExamsView extends PatientView {
  static Field = TestField;
  #order = []; // the tests that have an answer, the earliest first
  #shown = null;

  constructor(model) {
    super(model);
    byId("patient-view").prepend(byId("result"));
    show(byId("form-title"), "All tests");
    show(byId("form-help"), "Enter here any result that is already in hand, or correct one.");
    show(byId("diagnose"), "Update");
  }

  start() {
    this.ask();
  }

  /** On a phone the form is below the result, and must not jump while the user types in it. */
  wait(text) {
    byId("result").style.minHeight = `${byId("result").offsetHeight}px`;
    super.wait(text);
  }

  reveal(target) {
    byId("result").style.minHeight = "";
    super.reveal(target);
  }

  changed() {
    this.values();
    super.changed();
  }

  values() {
    const answered = [...this.fields.keys()].filter((name) => this.fields.get(name).value !== null);
    this.#order = [...new Set([...this.#order.filter((name) => answered.includes(name)), ...answered])];
    return new Map(this.#order.map((name) => [name, this.fields.get(name).value]));
  }

  /** Answer the question on screen. A result that cannot be read is asked for again. */
  record(name, text) {
    const before = this.#shown;
    this.fields.get(name).value = text;
    this.ask((error) => {
      if (error.field !== name) return this.failed(error);
      this.fields.get(name).value = null;
      this.answered(...before);
      this.question.value = text;
      this.question.complain(error.message);
    });
  }

  undo() {
    this.fields.get([...this.values().keys()].at(-1)).value = null;
    this.ask();
  }

  answered(answer, values) {
    this.#shown = [answer, values];
    super.answered(answer, values);
    this.question?.control.focus({ preventScroll: true });
  }

  render(answer, values) {
    const { model } = this;
    const name = answer.diagnosis.next_exam;
    const isJudged = answer.doubts.length === 0 && answer.path.length > 1;
    const hasVoted = model.alternatives.some((each) => answer.diagnosis[`vote_${each.name}`] !== "not-asked");
    const last = [...values.keys()].at(-1);
    this.question = name === null ? null : new Field(this.fields.get(name).input, "exam");
    return [
      this.question ? this.nextExam(answer) : outcome(model, answer),
      last !== undefined &&
        el("div", { class: "actions" },
          el("button", { onclick: () => this.undo() }, `Undo ${last}`),
          !this.question && el("button", { onclick: () => this.clear() }, "New patient")),
      spending(model, answer, [...values.keys()].filter((each) => values.get(each) === UNAVAILABLE)),
      isJudged && [evidencePath(model, answer, values), probability(model, answer), hasVoted && votes(model, answer)],
      budget(model),
    ];
  }

  nextExam(answer) {
    const { question } = this;
    const onsubmit = (event) => {
      event.preventDefault();
      if (question.value === null) question.complain("Enter the result, or press Unavailable.");
      else this.record(question.name, question.value);
    };
    // The next question arrives within a double click, whose second half must not answer it.
    const skip = (event) => event.detail > 1 || this.record(question.name, UNAVAILABLE);
    show(question.label, `Result of ${question.name}`);
    const cost = answer.next_price > 0 ? `This test adds ${price(answer.next_price)} to the cost.` : "This test costs nothing.";
    return banner(
      "next",
      `Next exam: ${question.name}`,
      el("p", {}, `Not decided yet. ${cost}`),
      this.model.classes.length > 2 && answer.path.length > 1 && el("p", {}, `Not ruled out: ${answer.diagnosis.candidates ?? "none"}.`),
      el("form", { autocomplete: "off", onsubmit }, question.element,
        el("div", { class: "actions" },
          el("button", { class: "primary" }, "Record"),
          el("button", { type: "button", onclick: skip }, "Unavailable"))),
    );
  }
}
