// The conversation with a model that orders tests one at a time. The server remembers nothing between turns.

import { budget } from "./about.js";
import { actions, button, byId, el, show } from "./dom.js";
import { Field, UNAVAILABLE } from "./fields.js";
import { evidencePath, price, spending } from "./path.js";
import { PatientView } from "./patient.js";
import { banner, isInDoubt, oddValues, outcome, probability, votes } from "./result.js";
import { labelOf, our } from "./words.js";

const ASK_AGAIN = "Enter the result, or press Unavailable.";

/** A field of a test, which has a price and may be out of reach. */
class TestField extends Field {
  constructor(input, id) {
    super(input, id);
    const oninput = () => (this.value = this.mark.checked ? UNAVAILABLE : null);
    this.mark = el("input", { type: "checkbox", "aria-label": `${labelOf(this.name)} is unavailable`, oninput });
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
  #order = new Set(); // the tests that have an answer, the earliest first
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

  changed(touched) {
    this.#keepTyped(touched);
    this.#extendOrder();
    super.changed(touched);
  }

  submit() {
    this.#keepTyped();
    super.submit();
  }

  /** The question is about to go, so what was typed as its answer moves to the form. */
  #keepTyped(touched) {
    const { question } = this;
    if (!question?.element.isConnected || question.value === null) return;
    const field = this.fields.get(question.name);
    if (field !== touched) field.value = question.value;
  }

  /** A test keeps its place while its field is emptied and filled again. */
  #extendOrder() {
    for (const [name, field] of this.fields) if (field.value !== null) this.#order.add(name);
  }

  values() {
    this.#extendOrder();
    for (const name of this.#order) if (this.fields.get(name).value === null) this.#order.delete(name);
    return new Map([...this.#order].map((name) => [name, this.fields.get(name).value]));
  }

  /** Answer the question on screen. What is no result is asked for again. */
  record(name, text) {
    const before = this.#shown;
    const askAgain = (complaint) => {
      this.fields.get(name).value = null;
      this.#order.delete(name);
      this.answered(...before);
      this.question.value = text;
      this.question.complain(complaint);
    };
    const answered = (answer, values) => {
      if (text === UNAVAILABLE || !answer.blank.includes(name)) this.answered(answer, values);
      else askAgain(`“${text}” means not measured. ${ASK_AGAIN}`);
    };
    const failed = (error) => {
      const mark = error.marks?.find((each) => each.field === name);
      if (mark) askAgain(`${mark.note} ${ASK_AGAIN}`);
      else this.failed(error);
    };
    this.fields.get(name).value = text;
    this.#order.delete(name); // the form may have held a word for a blank
    this.ask(answered, failed);
  }

  undo(name) {
    this.fields.get(name).value = null;
    this.ask();
  }

  answered(answer, values) {
    this.#shown = [answer, values];
    super.answered(answer, values);
    this.question?.control.focus({ preventScroll: true });
  }

  render(answer, values) {
    const { model } = this;
    const name = answer.next_exam;
    const isJudged = !isInDoubt(answer) && answer.path.length > 1;
    const hasVoted = model.alternatives.some((each) => answer.diagnosis[`vote_${each.name}`] !== "not-asked");
    const unavailable = [...values.keys()].filter((each) => values.get(each) === UNAVAILABLE);
    const last = [...values.keys()].findLast((each) => unavailable.includes(each) || !answer.blank.includes(each));
    this.question = name === null ? null : new Field(this.fields.get(name).input, "exam");
    return [
      this.question ? this.nextExam(answer) : outcome(model, answer),
      last !== undefined &&
        actions(button(`Undo ${labelOf(last)}`, () => this.undo(last)), !this.question && button(our`New patient`, () => this.clear())),
      spending(model, answer, unavailable),
      isJudged && [evidencePath(model, answer, values), probability(model, answer), hasVoted && votes(model, answer)],
      budget(model),
    ];
  }

  nextExam(answer) {
    const { question } = this;
    const onsubmit = (event) => {
      event.preventDefault();
      if (question.value === null) question.complain(ASK_AGAIN);
      else this.record(question.name, question.value);
    };
    const skip = button("Unavailable", () => this.record(question.name, UNAVAILABLE));
    show(question.label, `Result of ${question.input.title}`);
    const cost = answer.next_price > 0 ? `This test adds ${price(answer.next_price)} to the cost.` : "This test costs nothing.";
    return banner(
      "next",
      our`Next exam: ${labelOf(question.name)}`,
      el("p", {}, `Not decided yet. ${cost}`),
      this.model.classes.length > 2 && answer.path.length > 1 && el("p", {}, `Not ruled out: ${answer.diagnosis.candidates ?? "none"}.`),
      oddValues(answer.marks),
      el("form", { autocomplete: "off", onsubmit }, question.element, actions(el("button", { class: "primary" }, "Record"), skip)),
    );
  }
}
