// Calls to the server. The token is kept in this module's memory alone.

import { actions, button, byId, el, show } from "./dom.js";

const UNAUTHORISED = 401;
const OTHER_MODEL = 409;
const SERVER_FAULT = 500;

let token = "";
let edition = "";
let signingIn = null;

/** From now on the server refuses this page if it has been restarted with another model. */
export function expectModel(model) {
  edition = model.edition;
}

/** Ask for the token, leaving the rest of the page as it is. */
function signIn(complaint) {
  const form = byId("sign-in");
  show(byId("token-problem"), complaint);
  form.hidden = false;
  byId("token").focus();
  signingIn ??= new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      token = byId("token").value.trim().replace(/[^!-~]/g, "?"); // a header cannot hold other characters
      form.reset();
      form.hidden = true;
      signingIn = null;
      resolve();
    };
  });
  return signingIn;
}

function send(path, request) {
  const headers = new Headers(request.headers);
  if (token) headers.set("Authorization", `Bearer ${token}`);
  if (edition) headers.set("Multialt-Edition", edition);
  return fetch(path, { ...request, headers }).catch(() => {
    throw new Error("The server does not answer. Check the network, and that the server is still running.");
  });
}

/** Return the reply, or throw an Error with the server's message, `status` and `marks`. */
export async function call(path, request = {}) {
  let reply = await send(path, request);
  let complaint = edition ? "The server wants a new token. What you entered is kept." : null;
  while (reply.status === UNAUTHORISED) {
    await signIn(complaint);
    complaint = "That token is wrong. Try again.";
    reply = await send(path, request);
  }
  if (reply.ok) return reply;
  const { error = `The server answered ${reply.status}.`, marks = [] } = await reply.json().catch(() => ({}));
  throw Object.assign(new Error(error.replace(/^Patient 1: /, "")), { status: reply.status, marks });
}

/** Say what went wrong, with the button that may mend it. */
export function failure(lead, error, retry) {
  const alert = (text) => el("p", { class: "error", role: "alert" }, `${lead} ${text}`);
  if (error.status === OTHER_MODEL) {
    const reload = button("Reload", () => location.reload(), "primary");
    return [alert("The server now has another model. Reload the page, and enter the values again."), actions(reload)];
  }
  const mayPass = error.status === undefined || error.status >= SERVER_FAULT;
  return [alert(error.message), mayPass && actions(button("Try again", retry, "primary"))];
}

/** Run one piece of work at a time: after `drop` or a newer `run`, an earlier one's result is never used. */
export class Latest {
  #controller = new AbortController();

  drop() {
    this.#controller.abort();
    this.#controller = new AbortController();
  }

  async run(work, succeeded, failed) {
    this.drop();
    const { signal } = this.#controller;
    try {
      const result = await work(signal);
      if (!signal.aborted) succeeded(result);
    } catch (error) {
      if (!signal.aborted) failed(error);
    }
  }
}
