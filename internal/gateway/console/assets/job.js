import { api, href, poll } from "./api.js";
import { badge, button, card, empty, h, live, put } from "./dom.js";
import { bytes, count, when } from "./format.js";
import { took } from "./jobs.js";
import { facts, memoryCard, outputCards, planCard, timelineCard } from "./panels.js";
import { diagnostic, program } from "./source.js";
import { edit } from "./try.js";

function actions(detail) {
  const path = `jobs/${detail.id}`;
  return h("div.actions",
    detail.proposal && button("", "Edit a copy", () => edit(detail.proposal)),
    detail.proposal && button("", "Resubmit", async () => {
      const answer = await api(`${path}/resubmit`, { method: "POST" });
      location.hash = href(`jobs/${answer.id ?? answer.job.id}`);
    }),
    !detail.verdict && button(".danger", "Cancel", () => api(`${path}/cancel`, { method: "POST", query: { wait: "10s" } })));
}

function page(detail) {
  const { proposal, verdict, plan } = detail, report = verdict?.report;
  const inputs = proposal?.inputs?.filter((input) => input.kind === "file") ?? [];
  return [
    h("div.title",
      h("div",
        h("p.muted.small", h("a", { href: href("jobs") }, "Jobs"), " / ", h("span.mono", detail.id)),
        h("h1", h("span.clip", detail.name || detail.id), badge(detail.outcome ?? detail.state))),
      actions(detail)),
    h("div.split", { "data-state": detail.outcome },
      h("div.stack",
        card("Source", null, proposal ? program(proposal, report?.diagnostics) : [
          h("div.listing", report?.diagnostics.map(diagnostic)),
          empty("There is no source to show", "The proposal could not be read, or is older than the history."),
        ]),
        report && outputCards(report)),
      h("div.stack",
        memoryCard(report ?? detail, plan), timelineCard(detail.timeline), planCard(plan),
        card("Details", null, h("div.pad", facts([
          ["Submitted", when(detail.submitted_at)], ["Took", took(detail)], ["Decided by", report?.decided_by],
          ["Arguments", proposal?.args?.join(" ")],
          ["Inputs", inputs.length > 0 && `${count(inputs.length, "file")}, ${bytes(inputs.reduce((sum, input) => sum + (input.size ?? 0), 0))}`],
          ["Trace", verdict?.trace_id && h("span.mono.small", verdict.trace_id)],
        ]))))),
  ];
}

export function job({ id, signal }) {
  const element = live("div.stack", page);
  poll(signal, 1000, async () => {
    try {
      const detail = await api(`jobs/${encodeURIComponent(id)}/detail`, { signal });
      element.show(detail);
      return !detail.verdict;
    } catch (error) {
      if (error.status !== 404 && error.status !== 400) throw error;
      put(element, h("section.card", empty("There is no such job", error.message)));
      return false;
    }
  });
  return element;
}
