import { h, put, svg } from "./dom.js";
import { bytes, clock } from "./format.js";

const height = 220, left = 62, right = 12, top = 14, bottom = 26;
const gap = 5000; // samples further apart than this had an outage between them

// leaseChart returns an element whose show(samples) draws leased bytes under the budget.
export function leaseChart() {
  const plot = h("div"), tip = h("div.tip", { hidden: true }), cursor = h("div.cursor", { hidden: true });
  const element = h("div.chart", plot, cursor, tip);
  let points = [], x;

  function draw() {
    const width = element.clientWidth;
    if (!points.length || !width) return;
    const end = points.at(-1).time, start = Math.min(points[0].time, end - 60_000);
    const most = Math.max(1, ...points.map((p) => Math.max(p.budget_bytes, p.leased_bytes)));
    x = (time) => left + ((time - start) / (end - start)) * (width - left - right);
    const y = (size) => top + (1 - size / most) * (height - top - bottom);
    const runs = [];
    points.forEach((p, i) => (i && p.time - points[i - 1].time < gap ? runs.at(-1).push(p) : runs.push([p])));
    const steps = (run, field) => run.map((p, i) => (i ? `H${x(p.time)}V${y(p[field])}` : `M${x(p.time)} ${y(p[field])}`)).join("");
    const times = width < 560 ? [0, 0.5, 1] : [0, 0.2, 0.4, 0.6, 0.8, 1];
    put(plot, svg("svg", { width, height, role: "img", "aria-label": "Leased memory against the budget over time" },
      [0, 0.25, 0.5, 0.75, 1].map((share) => [
        svg("path", { class: "grid", d: `M${left} ${y(most * share)}H${width - right}` }),
        svg("text", { x: left - 10, y: y(most * share) + 4, "text-anchor": "end" }, share ? bytes(most * share) : "0"),
      ]),
      times.map((share) => {
        const time = start + share * (end - start);
        return svg("text", { x: x(time), y: height - 6, "text-anchor": { 0: "start", 1: "end" }[share] ?? "middle" }, clock(time));
      }),
      runs.map((run) => [
        svg("path", { class: "area", d: `${steps(run, "leased_bytes")}V${y(0)}H${x(run[0].time)}Z` }),
        svg("path", { class: "leased", d: steps(run, "leased_bytes") }),
        svg("path", { class: "budget", d: steps(run, "budget_bytes") }),
      ])));
  }

  element.addEventListener("pointermove", (event) => {
    if (!x) return;
    const at = event.clientX - element.getBoundingClientRect().left;
    const p = points.findLast((p) => x(p.time) <= at) ?? points[0];
    put(tip, h("span.muted", clock(p.time)), h("strong", bytes(p.leased_bytes)), ` of ${bytes(p.budget_bytes)}`);
    tip.hidden = cursor.hidden = false;
    cursor.style.left = `${x(p.time)}px`;
    tip.style.left = `${Math.min(x(p.time) + 10, element.clientWidth - tip.offsetWidth)}px`;
  });
  element.addEventListener("pointerleave", () => (tip.hidden = cursor.hidden = true));
  new ResizeObserver(draw).observe(element);
  element.show = (samples) => {
    points = samples.map((sample) => ({ ...sample, time: Date.parse(sample.at) }));
    draw();
  };
  return element;
}
