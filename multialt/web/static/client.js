// Calls to the server. The token is kept in this module's memory alone.

let token = "";

export function useToken(text) {
  token = text.trim().replace(/[^!-~]/g, "?"); // a header cannot hold other characters
}

/** Return the reply, or throw an Error with the server's message, `status` and `field`. */
export async function call(path, request = {}) {
  const headers = { ...request.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const reply = await fetch(path, { ...request, headers }).catch(() => {
    throw new Error("The server does not answer. Check that it is still running.");
  });
  if (reply.ok) return reply;
  const { error = `The server answered ${reply.status}.`, field } = await reply.json().catch(() => ({}));
  throw Object.assign(new Error(error.replace(/^Patient 1: /, "")), { status: reply.status, field });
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
