import { api, href, poll } from "./api.js";
import { badge, button, empty, h, live, meter, report, table } from "./dom.js";
import { bytes, duration, instant, when } from "./format.js";

const filters = ["", "unfinished", "published", "raised", "abstained", "rejected", "failed", "cancelled"];
const pageSize = 50;
// A search looks at a thousand jobs in each request, and asks before it goes further back than this many.
const requestsAtOnce = 5;

export const took = (job) => job.decided_at && job.submitted_at && duration(instant(job.decided_at) - instant(job.submitted_at));

export function jobTable(list) {
  if (!list.length) return empty("No jobs", "Those that are submitted, and match, appear here.");
  return h("div.jobs", table(["Job", "State", ">Peak / bound", ">Took", ">Submitted"], list.map((job) => [
    h("a.job", { href: href(`jobs/${job.id}`) },
      h("span.clip", h("strong", job.name || job.id), job.name && h("span.mono.muted.small", job.id)),
      job.diagnostic ? h("span.clip.muted.small", job.diagnostic.cause) : h("span.clip.muted.small.mono", job.excerpt)),
    badge(job.outcome ?? job.state),
    job.bound_bytes
      ? h("div.usage", `${job.peak_bytes ? bytes(job.peak_bytes) : "–"} / ${bytes(job.bound_bytes)}`, meter(job.peak_bytes ?? 0, job.bound_bytes))
      : h("span.muted", "–"),
    took(job) ?? h("span.muted", "–"),
    h("span.muted", { title: job.submitted_at }, when(job.submitted_at)),
  ])));
}

export function jobs({ query, signal }) {
  const filter = { q: query.get("q") ?? "", state: query.get("state") ?? "" };
  const list = live("div", jobTable);
  const more = button(".more", "Show older jobs", () => load(shown, next));
  let shown = [], next, paged = false, loading = new AbortController(), typing;

  async function load(earlier = [], before = undefined) {
    loading.abort();
    const current = AbortSignal.any([signal, (loading = new AbortController()).signal]);
    const found = [];
    paged = earlier.length > 0 || Boolean(before);
    for (let i = 0; i < requestsAtOnce && found.length < pageSize && (i === 0 || before); i++) {
      const page = await api("jobs", { signal: current, query: { ...filter, before, limit: pageSize - found.length } });
      found.push(...page.jobs);
      before = page.next;
    }
    [shown, next] = [[...earlier, ...found], before];
    list.show(shown);
    more.hidden = !next;
  }

  function choose(change) {
    if (signal.aborted) return;
    history.replaceState(null, "", href("jobs", Object.assign(filter, change)));
    choices.show(filter.state);
    load().then(report, report);
  }

  const choices = live("div.choices", (chosen) => filters.map((state) =>
    h("button", { type: "button", "aria-pressed": String(state === chosen), onclick: () => choose({ state }) }, state || "all")));
  const oninput = (event) => {
    clearTimeout(typing);
    typing = setTimeout(() => choose({ q: event.target.value }), 250);
  };
  choices.show(filter.state);
  more.hidden = true;
  load().catch(report);
  // Only the first page of the whole list follows new jobs: a search may be costly, and an older page would jump.
  setTimeout(() => poll(signal, 3000, () => paged || filter.q || filter.state || load()), 3000);
  return [
    h("div.title", h("h1", "Jobs")),
    h("div.toolbar",
      h("input", { type: "search", value: filter.q, placeholder: "Search source, files, diagnostics and ids", "aria-label": "Search jobs", oninput }),
      choices),
    h("section.card", list, more),
  ];
}
