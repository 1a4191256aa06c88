// The form for one patient. A result is on screen only while the form holds the values that it came from.

import { call, failure, Latest } from "./client.js";
import { byId, count, el, show } from "./dom.js";
import { Field, UNAVAILABLE } from "./fields.js";
import { heading, keptValues, measurements } from "./printout.js";
import { oddValues, ordinaryResult } from "./result.js";

const EASILY_SCANNED = 40;
export const MOST_SHOWN = 200;

async function explain(values, signal) {
  const query = new URLSearchParams();
  const pairs = []; // the order of the results counts, and an object would put names such as "7" first
  for (const [name, value] of values) {
    if (value === UNAVAILABLE) query.append("unavailable", name);
    else pairs.push(`${JSON.stringify(name)}:${JSON.stringify(value)}`);
  }
  const headers = { "Content-Type": "application/json" };
  return (await call(`explain?${query}`, { method: "POST", headers, body: `[{${pairs.join()}}]`, signal })).json();
}

export class PatientView {
  static Field = Field;
  #latest = new Latest();
  #hasOutcome = false; // whether the form is as it was when it last got one

  constructor(model) {
    this.model = model;
    this.fields = new Map(model.inputs.map((input, place) => [input.name, new new.target.Field(input, `field-${place}`)]));
    this.constants = model.constants.map((input, place) => new Field(input, `constant-${place}`));
    this.identifier = new Field({ title: "Identifier" }, "identifier", "Optional, for the printout. It is not sent to the server.");
    this.measurements = [...this.fields.values(), ...this.constants];
    this.entries = [this.identifier, ...this.measurements];
    show(byId("identity"), this.identifier.element);
    show(byId("fields"), [...this.fields.values()].map((field) => field.element));
    show(byId("constants"), this.constants.map((field) => field.element));
    byId("optional").hidden = this.constants.length === 0;
    for (const field of this.entries) field.element.addEventListener("input", () => this.changed(field));
    byId("new-patient").addEventListener("click", () => this.clear());
    byId("patient-form").addEventListener("submit", (event) => {
      event.preventDefault();
      this.submit();
    });
    byId("finder").hidden = this.fields.size <= EASILY_SCANNED;
    byId("find").addEventListener("input", () => this.filter());
    byId("find").addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault(); // it would diagnose
      this.matches()[0]?.control.focus();
    });
    this.filter();
  }

  start() {
    this.wait("Enter the measurements, then press Diagnose.");
  }

  wait(text) {
    this.#latest.drop();
    this.isAnswered = false;
    show(byId("result"), el("p", { class: "waiting" }, text));
  }

  changed(touched) {
    if (this.#hasOutcome) for (const field of this.entries) field.isKept = field !== touched && field.value !== null;
    this.#hasOutcome = false;
    if (this.isAnswered) this.wait(`A field changed. Press ${byId("diagnose").textContent} for the new outcome.`);
  }

  clear() {
    for (const field of this.entries) field.value = null;
    this.#hasOutcome = false;
    byId("find").value = "";
    this.filter();
    this.identifier.control.focus();
    this.start();
  }

  matches() {
    const wanted = byId("find").value.trim().toLowerCase();
    const isWanted = ({ input }) => [input.name, input.title].some((text) => text.toLowerCase().includes(wanted));
    return [...this.fields.values()].filter(isWanted).slice(0, MOST_SHOWN);
  }

  filter() {
    const shown = new Set(this.matches());
    for (const field of this.fields.values()) field.element.hidden = field.value === null && !shown.has(field);
    const all = this.fields.size;
    show(byId("found"), shown.size < all && `Showing ${shown.size} of ${count(all)}, and any that are filled in.`);
  }

  values() {
    return new Map([...this.fields].map(([name, field]) => [name, field.value]));
  }

  render(answer, values) {
    return ordinaryResult(this.model, answer, values);
  }

  submit() {
    this.ask();
  }

  ask(answered = (answer, values) => this.answered(answer, values), failed = (error) => this.failed(error)) {
    const values = this.values();
    const sent = [...values, ...this.constants.map((field) => [field.name, field.value])];
    this.retry = () => this.ask(answered, failed);
    this.wait("Working…");
    this.isAnswered = true;
    this.#latest.run((signal) => explain(sent, signal), (answer) => answered(answer, values), failed);
  }

  answered(answer, values) {
    const numbers = new Map(Object.entries(answer.numbers));
    for (const field of this.measurements) field.remarkOn(numbers.get(field.name));
    this.flag(answer.marks);
    this.#hasOutcome = !answer.next_exam;
    const [banner, ...details] = this.render(answer, values);
    show(byId("result"), heading(this.identifier.value), banner, keptValues(this.entries), details, measurements(this.measurements));
    this.reveal(byId("outcome"));
  }

  failed(error) {
    if (!error.marks?.length) {
      show(byId("result"), failure("No diagnosis.", error, this.retry));
      return this.reveal(byId("result"));
    }
    show(byId("result"), el("p", { class: "error", role: "alert" }, "No diagnosis. Correct what cannot be read."), oddValues(error.marks));
    for (const field of this.measurements) field.say("");
    this.flag(error.marks);
    byId("patient-form").querySelector("[aria-invalid=true]").focus();
  }

  flag(marks) {
    for (const mark of marks) this.measurements.find((field) => field.name === mark.field).flag(mark);
  }

  reveal(target) {
    target.focus({ preventScroll: true });
    const { top } = byId("result").getBoundingClientRect();
    if (top < 0 || top > innerHeight / 2) byId("result").scrollIntoView();
  }
}
