// Calls to solo's server. Every one carries the token, since cookies ignore ports.

function findToken() {
  const linked = new URLSearchParams(location.hash.slice(1)).get("token");
  if (linked) {
    sessionStorage.setItem("token", linked);
    history.replaceState(null, "", location.pathname + location.search);
  }
  return document.querySelector("meta[name=solo-token]").content || sessionStorage.getItem("token");
}

let token = findToken();
// Pasting the printed link into an open tab changes only the fragment, which reloads nothing.
addEventListener("hashchange", () => (token = findToken()));

export async function request(path, init = {}) {
  return fetch(path, { ...init, headers: { ...init.headers, Authorization: `Bearer ${token}` } });
}

/** Like `request`, but a refusal is thrown with the server's own words. */
export async function api(path, init) {
  const response = await request(path, init);
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw new Error(body.error ?? `solo answered ${response.status} ${response.statusText}`);
}

let queue = Promise.resolve();
export const allSent = () => queue;

/** Changes arrive in the order they were made, so a run never overtakes the value typed before it. */
export function send(path, body, method = "POST") {
  const init = { method, body };
  if (body !== undefined && !(body instanceof Blob)) {
    init.body = JSON.stringify(body);
    init.headers = { "Content-Type": "application/json" };
  }
  const sent = queue.then(() => api(path, init));
  queue = sent.catch(() => {});
  return sent;
}

export async function download(path, name) {
  const bytes = await (await api(path)).blob();
  const link = document.createElement("a");
  // A blob has the panel's origin, so it must never have a type that a browser would run.
  link.href = URL.createObjectURL(bytes.slice(0, bytes.size, "application/octet-stream"));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

export async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // Browsers withhold the clipboard API from plain HTTP on any address but loopback.
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill, { once: true });
  document.execCommand("copy");
}
