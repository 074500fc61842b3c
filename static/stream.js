// One event stream per visible tab: a browser allows only six connections to an origin.

import { request } from "./api.js";

const RETRY_MS = 750;

async function* messages(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (pending + chunk.value).split("\n");
    pending = lines.pop();
    for (const line of lines) if (line.startsWith("data:")) yield JSON.parse(line.slice(5));
  }
}

/** Calls `onMessage` for each event, and `onLink` with "live", "lost" or "locked". */
export function follow(path, onMessage, onLink) {
  let connection;

  async function connect() {
    connection?.abort();
    if (document.hidden) return;
    const { signal } = (connection = new AbortController());
    try {
      const response = await request(path, { signal });
      if (response.status === 401) return onLink("locked");
      for await (const message of messages(response)) {
        onLink("live");
        onMessage(message);
      }
    } catch (error) {
      // fetch reports a network failure as a TypeError.
      if (!signal.aborted && !(error instanceof TypeError)) reportError(error);
    }
    if (signal.aborted) return;
    onLink("lost");
    setTimeout(() => signal.aborted || connect(), RETRY_MS);
  }

  document.addEventListener("visibilitychange", connect);
  addEventListener("hashchange", connect);
  connect();
}
