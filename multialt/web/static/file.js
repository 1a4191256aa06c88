// Upload a file of patients, and download the diagnoses.

import { call, failure, Latest } from "./client.js";
import { actions, button, byId, count, el, hint, show } from "./dom.js";
import { fileReport } from "./summary.js";
import { our } from "./words.js";

function save(content, name) {
  const link = el("a", { href: URL.createObjectURL(content), download: name });
  link.click();
  URL.revokeObjectURL(link.href);
}

export class FileView {
  #latest = new Latest();
  #file = null;

  constructor(model) {
    this.model = model;
    const { file_megabytes: megabytes, file_patients: patients } = model.limits;
    show(byId("file-help"), our`CSV or a workbook, one patient a row, up to ${megabytes} MB and ${count(patients)} patients. Columns are matched by name, and others are ignored.`);
    byId("option-id").placeholder = model.id ?? "None: rows are numbered";
    byId("file-form").addEventListener("input", () => this.#tell());
    // Choosing the same name again counts as cancelling, though the file may have been corrected since.
    byId("upload").addEventListener("cancel", () => {
      if (byId("upload").files[0] !== this.#file) this.#tell();
    });
    byId("file-form").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#submit();
    });
  }

  #tell(...children) {
    this.#latest.drop();
    show(byId("file-result"), children);
  }

  #submit() {
    const refuse = (text) => this.#tell(el("p", { class: "error", role: "alert" }, `No diagnoses. ${text}`));
    const megabytes = this.model.limits.file_megabytes;
    const [file] = byId("upload").files;
    this.#file = file;
    if (!file) return refuse("Choose a file first.");
    if (file.size > megabytes * 1e6) return refuse(`The file is past the limit of ${megabytes} MB. Split it.`);
    const options = [...new FormData(byId("file-form"))].filter(([, value]) => value.trim());
    this.#tell();
    this.#latest.run(
      () => file.arrayBuffer(),
      (body) => this.#diagnose({ name: file.name, body, options, trusted: [] }),
      () => refuse("The file has changed or moved since you chose it. Choose it again."),
    );
  }

  /** A job holds the file's bytes, so a later download or run is of the file as it was then. */
  #post(route, job, signal, ...more) {
    const query = new URLSearchParams([...job.options, ...job.trusted.map((name) => ["trust", name]), ...more]);
    return call(`${route}?${query}`, { method: "POST", body: job.body, signal });
  }

  #diagnose(job) {
    const trust = (name) => this.#diagnose({ ...job, trusted: [...job.trusted, name] });
    const finish = (children) => {
      this.#tell(children);
      byId("file-result").focus({ preventScroll: true });
      byId("file-result").scrollIntoView();
    };
    this.#tell(el("p", { class: "waiting", role: "status" }, `Diagnosing ${job.name}…`));
    this.#latest.run(
      async (signal) => (await this.#post("explain/file", job, signal)).json(),
      (answer) => finish(fileReport(this.model, job, answer, this.#downloads(job, answer.csv), trust)),
      (error) => finish(failure("No diagnoses.", error, () => this.#diagnose(job))),
    );
  }

  /** A workbook is slow to write, so the server makes it only when it is asked for. */
  #downloads(job, csv) {
    const stem = `${job.name.replace(/\.[^.]*$/, "")}-diagnoses`;
    const status = el("div", { role: "status" });
    const saveWorkbook = () => {
      show(status, hint("Writing the workbook…"));
      this.#latest.run(
        async (signal) => (await this.#post("diagnose/file", job, signal, ["format", "xlsx"])).blob(),
        (content) => {
          show(status);
          save(content, `${stem}.xlsx`);
        },
        (error) => show(status, failure("No workbook.", error, saveWorkbook)),
      );
    };
    const saveCsv = () => save(new Blob([csv], { type: "text/csv" }), `${stem}.csv`);
    return el("div", {}, actions(button("Download as Excel", saveWorkbook, "primary"), button("Download as CSV", saveCsv, "primary")), status);
  }
}
