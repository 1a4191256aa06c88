// Fetch the model, with a token if the server wants one, and switch between the views.

import { about, purpose, warnings } from "./about.js";
import { call, useToken } from "./client.js";
import { byId, show } from "./dom.js";
import { ExamsView } from "./exams.js";
import { setUpFiles } from "./file.js";
import { MOST_SHOWN, PatientView } from "./patient.js";

function showView(usual) {
  const links = [...byId("views").children];
  const chosen = links.some((link) => link.hash === location.hash) ? location.hash : usual;
  for (const link of links) {
    link.ariaCurrent = link.hash === chosen ? "page" : null;
    byId(`${link.hash.slice(1)}-view`).hidden = link.hash !== chosen;
  }
}

function build(model) {
  document.title = `${model.name} · multialt`;
  show(byId("title"), model.name);
  show(byId("purpose"), purpose(model));
  show(byId("warnings"), warnings(model));
  show(byId("model-view"), about(model));
  setUpFiles(model);
  const usual = model.inputs.length > MOST_SHOWN && !model.sequential ? "#file" : "#patient";
  addEventListener("hashchange", () => showView(usual));
  showView(usual);
  byId("views").hidden = false;
  new (model.sequential ? ExamsView : PatientView)(model).start();
}

async function open(hasToken) {
  const form = byId("sign-in");
  form.hidden = true;
  show(byId("failure"));
  try {
    build(await (await call("model")).json());
  } catch (error) {
    form.hidden = error.status !== 401;
    if (form.hidden) show(byId("failure"), error.message);
    else if (hasToken) show(byId("failure"), "That token is wrong. Try again.");
    byId("token").focus();
  }
}

byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  useToken(byId("token").value);
  byId("token").value = "";
  open(true);
});
open(false);
