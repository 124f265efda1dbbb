import { report } from "./dom.js";

// The token lasts as long as the tab. It is not a cookie, so no other site can have it sent.
export const token = {
  get: () => sessionStorage.getItem("token"),
  set: (value) => sessionStorage.setItem("token", value),
  forget() {
    sessionStorage.removeItem("token");
    dispatchEvent(new Event("signout"));
  },
};

export function place() {
  const [path, query] = location.hash.slice(2).split("?");
  return { path: path.split("/"), query: new URLSearchParams(query) };
}

// search encodes parameters, with the tenant that an operator is looking at.
function search(parameters) {
  const all = Object.entries({ tenant: place().query.get("tenant"), ...parameters }).filter(([, value]) => value);
  return all.length ? `?${new URLSearchParams(all)}` : "";
}

export const href = (path, parameters) => `#/${path}${search(parameters)}`;

export async function request(path, { query, bearer = token.get(), ...options } = {}) {
  const response = await fetch(`../v1/${path}${search(query)}`, { ...options, headers: { Authorization: `Bearer ${bearer}` } })
    .catch((error) => {
      throw error.name === "AbortError" ? error : new Error("The server cannot be reached.");
    });
  if (response.ok) return response;
  if (response.status === 401 && bearer === token.get()) token.forget();
  const problem = await response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
  throw Object.assign(new Error(problem.error), { status: response.status, missing: problem.missing });
}

export const api = async (path, options) => (await request(path, options)).json();

// poll calls refresh now and then every so often, until it returns false or the signal aborts. A hidden tab rests.
export async function poll(signal, every, refresh) {
  for (let first = true, failed = false; !signal.aborted; first = false) {
    try {
      const more = first || !document.hidden ? await refresh() : true;
      if (failed) report(null);
      if (more === false) return;
      failed = false;
    } catch (error) {
      report(error);
      failed = true;
    }
    await new Promise((resolve) => setTimeout(resolve, every));
  }
}
