// Upload a file of patients, and download the diagnoses.

import { call, Latest } from "./client.js";
import { bullets, byId, count, counted, el, hint, percent, show } from "./dom.js";
import { SIGNS } from "./result.js";

const WORDS = { healthy: "healthy", sick: "sick", "needs-exam": "need an exam" };

export function setUpFiles(model) {
  const form = byId("file-view");
  const latest = new Latest();
  let address = "";
  const tell = (...children) => {
    URL.revokeObjectURL(address);
    show(byId("file-result"), children);
  };
  const complain = (error) => tell(el("p", { class: "error" }, `No diagnoses. ${error.message}`));
  const offer = ({ summary, content, name }) => {
    tell();
    address = URL.createObjectURL(content);
    const link = el("a", { class: "button primary", href: address, download: name }, `Download ${name}`);
    show(byId("file-result"), report(model, summary, link));
    link.focus();
  };

  const { file_megabytes: megabytes, file_patients: patients } = model.limits;
  show(byId("file-help"), `CSV or a workbook, one patient a row, up to ${megabytes} MB and ${count(patients)} patients. Columns are matched by name, and others are ignored.`);
  byId("option-id").placeholder = model.id ?? "None: rows are numbered";
  form.addEventListener("input", () => {
    latest.drop();
    tell();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const [file] = byId("upload").files;
    if (!file) return complain(new Error("Choose a file first."));
    if (file.size > megabytes * 1e6) return complain(new Error(`The file is past the limit of ${megabytes} MB. Split it.`));
    tell(el("p", { class: "waiting" }, `Diagnosing ${file.name}…`));
    latest.run((signal) => upload(file, new FormData(form), signal), offer, complain);
  });
}

async function upload(file, options, signal) {
  // The browser cannot read a file that was saved again after it was chosen.
  const body = await file.arrayBuffer().catch(() => {
    throw new Error("The file has changed or moved since you chose it. Choose it again.");
  });
  const query = new URLSearchParams([...options].filter(([, value]) => value.trim()));
  const reply = await call(`diagnose/file?${query}`, { method: "POST", body, signal });
  const name = `${file.name.replace(/\.[^.]*$/, "")}-diagnoses.${options.get("format")}`;
  return { summary: JSON.parse(reply.headers.get("Multialt-Summary")), content: await reply.blob(), name };
}

function report(model, { outcomes, notices }, link) {
  const total = Object.values(outcomes).reduce((sum, each) => sum + each);
  const tile = ([outcome, patients]) =>
    el("li", { class: outcome }, el("strong", {}, count(patients)), el("span", { "aria-hidden": "true" }, `${SIGNS[outcome]} `), WORDS[outcome]);
  return [
    el("h3", {}, `Diagnosed ${counted(total, "row")}`),
    el("ul", { class: "counts" }, Object.entries(outcomes).map(tile)),
    el("div", { class: "actions" }, link),
    notices.length > 0 && el("div", { class: notices.length > 1 ? "notice" : "hint" }, el("strong", {}, "How the file was read"), bullets(notices)),
    model.prevalence !== null && hint(`Probabilities assume a prevalence of ${percent(model.prevalence)}.`),
  ];
}
