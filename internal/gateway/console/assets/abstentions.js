import { api, href, poll } from "./api.js";
import { card, empty, h, live, meter, put } from "./dom.js";
import { count, percent } from "./format.js";

export function reasons(ranking, limit) {
  if (!ranking.reasons.length) return empty("No recent job abstained");
  return h("ol.reasons", ranking.reasons.slice(0, limit).map((reason) => h("li",
    h("div",
      h("a.cause", { href: href(`jobs/${reason.latest}`), title: "Show the latest such job" }, reason.cause),
      h("p.muted", h("code.chip", reason.code), reason.hint)),
    h("div.share", h("strong", count(reason.jobs, "job")), meter(reason.jobs, ranking.abstained)))));
}

export function abstentions({ signal }) {
  const list = live("div", reasons), summary = h("span");
  poll(signal, 30_000, async () => {
    const ranking = await api("abstentions", { signal });
    put(summary, `${ranking.abstained} of the latest ${count(ranking.jobs, "job")} (${percent(ranking.abstained, ranking.jobs)})`);
    list.show(ranking);
  });
  return [
    h("div.title", h("div", h("h1", "Abstentions"),
      h("p.muted", "Why programs were handed back unanswered, by the first diagnostic of each job."))),
    card("Commonest reasons", summary, list),
  ];
}
