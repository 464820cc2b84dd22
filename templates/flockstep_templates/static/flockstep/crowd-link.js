// The participant's requests to the server. Answers wait in an outbox that survives a reload, and
// are sent one at a time in the background, so that the next task never waits for the network.
import { say } from "./crowd-words.js";

const RETRY_MS = 2000;
const TIMEOUT_MS = 40000;

// Private browsing may refuse storage. The page then works, but forgets drafts.
export const memory = {
  get(key) {
    try { return JSON.parse(localStorage.getItem(`flockstep:${key}`)); } catch { return null; }
  },
  set(key, value) {
    try {
      if (value === null) localStorage.removeItem(`flockstep:${key}`);
      else localStorage.setItem(`flockstep:${key}`, JSON.stringify(value));
    } catch { /* see above */ }
  },
};

export class Link {
  // `on` has desk(desk, request), refusal(message, request) and connection(isUp).
  constructor(api, token, on) {
    Object.assign(this, { api, token, on, busy: false, key: `outbox:${token}` });
    this.outbox = memory.get(this.key) ?? [];
  }

  send(method, path = "", body = undefined) {
    this.outbox.push({ method, path, body });
    memory.set(this.key, this.outbox);
    this.flush();
  }

  refresh() {
    if (this.outbox.length) this.flush();
    else this.send("POST");
  }

  // The method of the last request about this task that the server has yet to see.
  pending(id) {
    return this.outbox.filter((request) => request.path === `${id}/`).pop()?.method;
  }

  async flush() {
    if (this.busy) return;
    this.busy = true;
    while (this.outbox.length) {
      const request = this.outbox[0];
      const reply = await this.attempt(request);
      this.on.connection(Boolean(reply));
      if (!reply) {
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        continue;
      }
      this.outbox.shift();
      memory.set(this.key, this.outbox.length ? this.outbox : null);
      if (reply.status === 401) return location.replace(location.href); // erased: back to the start
      if (reply.status === 200) this.on.desk(reply.data, request);
      else this.on.refusal(reply.data.detail ?? say("unsaved"), request);
    }
    this.busy = false;
  }

  // Returns null if the request should be tried again. An answer that is sent twice is saved once.
  async attempt({ method, path, body }) {
    try {
      const response = await fetch(this.api + path, {
        method,
        headers: { Authorization: `Participant ${this.token}`, "Content-Type": "application/json" },
        body: JSON.stringify(body),
        signal: AbortSignal.timeout?.(TIMEOUT_MS),
      });
      if (response.status >= 500 || response.status === 429) return null;
      return { status: response.status, data: await response.json() };
    } catch {
      return null;
    }
  }
}
