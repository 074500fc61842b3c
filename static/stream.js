// One event stream per visible tab: a browser allows only six connections to an origin.
// A hidden tab looks in for one event every few seconds, to keep its title and icon true.

import { request } from "./api.js";

const RETRY_MS = 750;
const HIDDEN_MS = 3000;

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
  let timer;

  async function connect() {
    connection?.abort();
    clearTimeout(timer);
    const { signal } = (connection = new AbortController());
    try {
      const response = await request(path, { signal });
      if (response.status === 401) return onLink("locked");
      for await (const message of messages(response)) {
        onLink("live");
        onMessage(message);
        if (!document.hidden) continue;
        timer = setTimeout(connect, HIDDEN_MS);
        return connection.abort();
      }
    } catch (error) {
      // fetch reports a network failure as a TypeError.
      if (!signal.aborted && !(error instanceof TypeError)) reportError(error);
    }
    if (signal.aborted) return;
    onLink("lost");
    timer = setTimeout(connect, document.hidden ? HIDDEN_MS : RETRY_MS);
  }

  document.addEventListener("visibilitychange", connect);
  addEventListener("hashchange", connect);
  connect();
}
