// The cards that describe one job or one check.

import { request } from "./api.js";
import { button, card, empty, h, meter, put, report } from "./dom.js";
import { bytes, count, duration, instant, percent } from "./format.js";

const previewBytes = 64 * 1024;

export const facts = (pairs) => h("dl.facts", pairs.filter(([, value]) => value).map(([name, value]) => [h("dt", name), h("dd", value)]));

export function memoryCard(figures, plan) {
  if (!figures.bound_bytes) return null;
  const attempts = figures.attempts?.length ? figures.attempts : [figures];
  return card("Memory", attempts.length > 1 && count(attempts.length, "attempt"), h("div.pad.stack",
    attempts.map(({ peak_bytes: peak, bound_bytes: bound }, i) => h("div.attempt",
      h("p",
        peak ? [h("strong", bytes(peak)), h("span.muted", ` peak of a ${bytes(bound)} bound`)] : [h("strong", bytes(bound)), h("span.muted", " bound")],
        peak > 0 && h("span.muted.end", i < attempts.length - 1 ? "fell short" : percent(peak, bound))),
      peak > 0 && meter(peak, bound))),
    facts([
      ["Cap", plan && bytes(plan.cap_bytes)],
      ["Enforced by", figures.enforcement],
      ["Limit events", figures.enforcement && String(figures.limit_events)],
    ])));
}

export function planCard(plan) {
  if (!plan) return null;
  const sizes = new Map(plan.inputs?.filter((input) => input.kind === "file").map((input) => [input.path, input.size]));
  const { config } = plan;
  return card("Plan", null, h("div.pad.stack",
    plan.scans?.slice(0, 50).map((scan) => h("div.scan",
      h("p", h("code.chip", scan.relation), h("span.mono.clip", { title: scan.path }, scan.path),
        h("span.muted.end", sizes.has(scan.path) ? bytes(sizes.get(scan.path)) : "missing")),
      h("p.muted.small.mono", scan.call))),
    plan.scans?.length > 50 && h("p.muted", `and ${count(plan.scans.length - 50, "more scan")}`),
    facts([
      ["Writes", plan.outputs?.join(", ")],
      ["Heap", bytes(config.heap_bytes)], ["State", bytes(config.state_bytes)],
      ["Window", bytes(config.window_bytes)], ["Threads", String(config.threads)],
    ])));
}

const stepNames = { queued: "Queue, check", waiting: "Lease wait", leased: "Dispatch", running: "Execute", publishing: "Verify" };

export function timelineCard(steps) {
  if (!steps.length || steps[0].state === "decided") return null;
  const times = steps.map((step) => instant(step.at)), open = steps.at(-1).state !== "decided";
  const start = Math.min(...times), span = Math.max(0.001, Math.max(...times) - start) * (open ? 1.25 : 1);
  const share = (ms) => `${(100 * Math.max(0, ms)) / span}%`;
  return card("Timeline", !open && duration(span), h("ol.pad.timeline", steps.map((step, i) => step.state !== "decided" && h("li",
    h("span", stepNames[step.state] ?? step.state),
    h("div.track", h("div", { "data-step": step.state, style: { left: share(times[i] - start), width: share((times[i + 1] ?? start + span) - times[i]) } })),
    h("span.muted", times[i + 1] ? duration(times[i + 1] - times[i]) : "now")))));
}

async function download(artifact) {
  const content = await (await request(`outputs/${artifact.digest}`)).blob();
  const url = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  h("a", { href: url, download: artifact.path?.split("/").at(-1) ?? "stdout.txt" }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

// start reads no more of an output than a preview needs.
async function start(artifact) {
  const reader = (await request(`outputs/${artifact.digest}`)).body.getReader(), chunks = [];
  for (let size = 0, chunk; size < previewBytes && !(chunk = await reader.read()).done; size += chunk.value.length) chunks.push(chunk.value);
  reader.cancel();
  return new Blob(chunks).slice(0, previewBytes).text();
}

function preview(artifact) {
  const text = h("pre.output");
  start(artifact).then((content) => put(text, content), report);
  return [text, artifact.size > previewBytes && h("p.cut.muted.small", `The first ${bytes(previewBytes)} of ${bytes(artifact.size)}.`)];
}

function file(artifact) {
  const content = h("div");
  return h("div.file",
    h("p", h("span.mono.clip", artifact.path), h("span.muted.end", bytes(artifact.size)),
      button(".quiet", "View", () => put(content, !content.firstChild && preview(artifact))),
      button(".quiet", "Download", () => download(artifact))),
    content);
}

export function outputCards({ stdout, stderr = "", traceback = "", files }) {
  return [
    stdout && card("Output", stdout.size > 0 && [bytes(stdout.size), button(".quiet", "Download", () => download(stdout))],
      stdout.size > 0 ? preview(stdout) : empty("The program printed nothing")),
    (stderr || traceback) && card("Standard error", null, h("pre.output", stderr + traceback)),
    files && card("Files", count(files.length, "file"), files.map(file)),
  ];
}
