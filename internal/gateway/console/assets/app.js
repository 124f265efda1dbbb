import { abstentions } from "./abstentions.js";
import { api, href, place, token } from "./api.js";
import { button, empty, h, notice, put, report } from "./dom.js";
import { job } from "./job.js";
import { jobs } from "./jobs.js";
import { overview } from "./overview.js";
import { tryIt } from "./try.js";

const tabs = [
  { path: "", title: "Overview", view: overview },
  { path: "jobs", title: "Jobs", view: (page) => (page.id ? job(page) : jobs(page)) },
  { path: "abstentions", title: "Abstentions", view: abstentions },
  { path: "try", title: "Try a program", view: tryIt },
];

let caller; // the status that the token first gave
let leaving = new AbortController();

const brand = () => h("span.brand", h("img", { src: "logo.svg", alt: "", width: 24, height: 24 }), "SkillEffect");

const identify = (bearer) => api("status", { bearer, query: { tenant: "" } });

function signIn() {
  const field = h("input", { id: "token", type: "password", autocomplete: "current-password", required: true });
  const problem = h("p.problem", { role: "alert" });
  async function submit(event) {
    event.preventDefault();
    try {
      caller = await identify(field.value.trim());
      token.set(field.value.trim());
      route();
    } catch (error) {
      put(problem, error.status === 401 ? "The server does not know this token." : error.message);
    }
  }
  put(document.body, h("form.card.signin", { onsubmit: submit },
    brand(),
    h("h1", "Sign in to the console"),
    h("label", { for: "token" }, "Token"), field, problem,
    h("button.primary", "Sign in"),
    h("p.muted", "A server that made its own token keeps it in ", h("code", "token"), " in its data directory, by default ",
      h("code", "~/.local/state/skilleffect/data"), ".")));
  field.focus();
}

function switchTheme() {
  const root = document.documentElement;
  const dark = (root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light")) === "dark";
  localStorage.setItem("theme", (root.dataset.theme = dark ? "light" : "dark"));
}

function tenantControl(tab, query) {
  if (!caller.pool) return h("span.tenant", h("span.muted", "Tenant"), caller.tenant);
  const onchange = (event) => (location.hash = href(tab?.path ?? "", { tenant: event.target.value.trim() }));
  return h("label.tenant", { title: "An operator may look at any tenant" },
    h("span.muted", "Tenant"), h("input", { value: query.get("tenant") ?? caller.tenant, spellcheck: "false", onchange }));
}

async function route() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  report(null);
  if (!token.get()) return signIn();
  try {
    caller ??= await identify(token.get());
  } catch (error) {
    return token.get() && put(document.body, empty("The console cannot start", error.message));
  }
  const { path, query } = place();
  const tab = tabs.find((tab) => tab.path === path[0]);
  document.title = `${tab?.title ?? "Not found"} · SkillEffect`;
  put(document.body,
    h("header.top", h("div",
      h("a", { href: href("") }, brand()),
      h("nav", tabs.map((each) => h("a", { href: href(each.path), "aria-current": each === tab && "page" }, each.title))),
      tenantControl(tab, query),
      button(".quiet.theme", h("span", { role: "img", "aria-label": "Switch between light and dark" }), switchTheme),
      button(".quiet", "Sign out", token.forget))),
    h("main", notice, tab ? tab.view({ id: path[1], query, signal }) : empty("There is no such page")));
  scrollTo(0, 0);
}

if (localStorage.getItem("theme")) document.documentElement.dataset.theme = localStorage.getItem("theme");
addEventListener("hashchange", route);
addEventListener("signout", () => location.reload()); // nothing of one token's stays for the next
route();
