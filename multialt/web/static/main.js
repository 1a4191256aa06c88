// Fetch the model, and switch between the views.

import { about, purpose, warnings } from "./about.js";
import { ignoreSecondClicks } from "./clicks.js";
import { call, expectModel, failure } from "./client.js";
import { byId, show } from "./dom.js";
import { ExamsView } from "./exams.js";
import { FileView } from "./file.js";
import { MOST_SHOWN, PatientView } from "./patient.js";
import { origin } from "./record.js";
import { useWordsOf } from "./words.js";

function showView(usual) {
  const links = [...byId("views").children];
  const chosen = links.some((link) => link.hash === location.hash) ? location.hash : usual;
  for (const link of links) {
    link.ariaCurrent = link.hash === chosen ? "page" : null;
    byId(`${link.hash.slice(1)}-view`).hidden = link.hash !== chosen;
  }
}

function build(model) {
  expectModel(model);
  useWordsOf(model);
  document.title = `${model.name} · multialt`;
  show(byId("title"), model.name);
  show(byId("purpose"), `${purpose(model)} ${origin(model)}`);
  show(byId("warnings"), warnings(model));
  show(byId("model-view"), about(model));
  new FileView(model);
  const usual = model.inputs.length > MOST_SHOWN && !model.sequential ? "#file" : "#patient";
  addEventListener("hashchange", () => showView(usual));
  showView(usual);
  byId("views").hidden = false;
  new (model.sequential ? ExamsView : PatientView)(model).start();
}

async function open() {
  show(byId("failure"));
  try {
    build(await (await call("model")).json());
  } catch (error) {
    show(byId("failure"), failure("No model.", error, open));
  }
}

ignoreSecondClicks();
open();
