// The form for one patient. A result is on screen only while the form holds the values that it came from.

import { call, Latest } from "./client.js";
import { byId, count, el, show } from "./dom.js";
import { Field, UNAVAILABLE } from "./fields.js";
import { ordinaryResult } from "./result.js";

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

  constructor(model) {
    this.model = model;
    this.fields = new Map(model.inputs.map((input, place) => [input.name, new new.target.Field(input, `field-${place}`)]));
    show(byId("fields"), [...this.fields.values()].map((field) => field.element));
    byId("fields").addEventListener("input", () => this.changed());
    byId("new-patient").addEventListener("click", () => this.clear());
    byId("patient-form").addEventListener("submit", (event) => {
      event.preventDefault();
      this.ask();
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

  changed() {
    if (this.isAnswered) this.wait(`A field changed. Press ${byId("diagnose").textContent} for the new outcome.`);
  }

  clear() {
    for (const field of this.fields.values()) field.value = null;
    byId("find").value = "";
    this.filter();
    byId("fields").querySelector("input, select").focus();
    this.start();
  }

  matches() {
    const wanted = byId("find").value.trim().toLowerCase();
    return [...this.fields.values()].filter((field) => field.name.toLowerCase().includes(wanted)).slice(0, MOST_SHOWN);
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

  ask(failed = (error) => this.failed(error)) {
    const values = this.values();
    this.wait("Working…");
    this.isAnswered = true;
    this.#latest.run((signal) => explain(values, signal), (answer) => this.answered(answer, values), failed);
  }

  answered(answer, values) {
    const numbers = new Map(Object.entries(answer.numbers));
    for (const field of this.fields.values()) field.remarkOn(numbers.get(field.name));
    show(byId("result"), this.render(answer, values));
    this.reveal(byId("outcome"));
  }

  failed(error) {
    show(byId("result"), el("p", { class: "error", role: "alert" }, `No diagnosis. ${error.message}`));
    if (this.fields.has(error.field)) this.fields.get(error.field).complain(error.message);
    else this.reveal(byId("result"));
  }

  reveal(target) {
    target.focus({ preventScroll: true });
    const { top } = byId("result").getBoundingClientRect();
    if (top < 0 || top > innerHeight / 2) byId("result").scrollIntoView();
  }
}
