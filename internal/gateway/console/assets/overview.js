import { reasons } from "./abstentions.js";
import { api, href, poll } from "./api.js";
import { leaseChart } from "./chart.js";
import { badge, card, empty, h, live, meter, put, table } from "./dom.js";
import { bytes, count, percent } from "./format.js";
import { jobTable } from "./jobs.js";

const sum = (items, field) => items.reduce((total, item) => total + item[field], 0);

const queueNames = {
  proposals: "Awaiting a lease",
  returned: "Awaiting another lease",
  admitted: "With the workers",
  staged: "Awaiting a verdict",
};

const tile = (label, value, note, extra) => h("section.card.tile", h("h2", label), h("strong", value), h("span.muted", note), extra);

function tiles({ leases, queues, pool }) {
  const waiting = sum(queues.filter((q) => q.queue === "proposals" || q.queue === "returned"), "jobs");
  const running = leases.filter((lease) => lease.state === "running").length;
  return [
    pool
      ? tile("Leased memory", bytes(pool.leased_bytes), `${percent(pool.leased_bytes, pool.budget_bytes)} of ${bytes(pool.budget_bytes)}`,
        meter(pool.leased_bytes, pool.budget_bytes))
      : tile("Leased memory", bytes(sum(leases, "bytes")), "by this tenant's jobs"),
    tile("Running", running, `${count(leases.length, "lease")} held`),
    tile("Waiting", waiting.toLocaleString("en"), "for a lease"),
    pool && tile("Workers", pool.workers.length, `${sum(pool.workers, "busy_slots")} of ${count(sum(pool.workers, "slots"), "slot")} busy`,
      meter(sum(pool.workers, "busy_slots"), sum(pool.workers, "slots"))),
  ];
}

function workers(list) {
  if (!list.length) return empty("No worker is running", "Jobs wait until one starts.");
  return table(["Worker", ">Slots", ">Memory"], list.map((w) => [
    h("span.mono.clip", { title: w.name }, w.name), `${w.busy_slots} / ${w.slots}`, `${bytes(w.leased_bytes)} / ${bytes(w.memory_bytes)}`,
  ]));
}

const queues = (list) => table(["Queue", ">Jobs"], list.map((q) => [
  [queueNames[q.queue] ?? q.queue, h("span.clip.muted.small", Object.entries(q.tenants ?? {}).map(([name, n]) => `${name} ${n}`).join(" · "))],
  q.jobs.toLocaleString("en"),
]));

function leases(list) {
  if (!list.length) return empty("No memory is leased");
  return table(["Job", "State", ">Lease"], list.map(({ job, state, bytes: size }) => [
    h("a.mono.clip", { href: href(`jobs/${job.id}`, { tenant: job.tenant }) }, `${job.tenant}/${job.id}`), badge(state), bytes(size),
  ]));
}

export function overview({ signal }) {
  const figures = live("div.tiles", tiles), chart = leaseChart(), fleet = h("div.stack");
  const [workerList, queueList, leaseList] = [workers, queues, leases].map((draw) => live("div.short", draw));
  const latest = live("div", jobTable), ranking = live("div", (data) => reasons(data, 3));
  const legend = [h("span.key.leased", "Leased"), h("span.key.budget", "Budget")];
  poll(signal, 2000, async () => {
    const [status, page] = await Promise.all([api("status", { signal }), api("jobs", { signal, query: { limit: 6 } })]);
    if (!fleet.firstChild) {
      put(fleet,
        status.pool && card("Memory over time", legend, h("div.pad", chart)),
        h("div.columns", status.pool && card("Workers", null, workerList), card("Queues", null, queueList), card("Leases", null, leaseList)));
    }
    figures.show({ ...status, pool: status.pool && { ...status.pool, samples: null } });
    queueList.show(status.queues);
    leaseList.show(status.leases);
    latest.show(page.jobs);
    if (status.pool) {
      chart.show(status.pool.samples);
      workerList.show(status.pool.workers);
    }
  });
  poll(signal, 30_000, async () => ranking.show(await api("abstentions", { signal })));
  return [
    figures, fleet,
    card("Latest jobs", h("a", { href: href("jobs") }, "All jobs"), latest),
    card("Commonest abstentions", h("a", { href: href("abstentions") }, "All reasons"), ranking),
  ];
}
