import { api, href, request } from "./api.js";
import { badge, button, card, h, live, put, report } from "./dom.js";
import { bytes } from "./format.js";
import { memoryCard, outputCards, planCard } from "./panels.js";
import { program } from "./source.js";

// A browser can only hash a file that it holds whole.
const maxFile = 512 * 1024 * 1024;

const sample = "region,product,amount\nnorth,tea,12.5\nsouth,tea,8.0\nnorth,coffee,21.0\neast,cocoa,6.75\nsouth,coffee,17.25\n";

// The draft outlives the page, so a look at a job loses nothing. An input has either its file or its identity.
let draft = {
  source: 'import pandas as pd\n\nsales = pd.read_csv("sales.csv")\nprint(sales.groupby("region")["amount"].sum())\n',
  inputs: [{ path: "sales.csv", kind: "file", size: sample.length, file: new Blob([sample]) }],
};

export function edit(proposal) {
  draft = { inputs: [], ...proposal, record: undefined };
  location.hash = href("try");
}

async function identify(file) {
  if (!crypto.subtle) throw new Error("The browser can only send files to a console on localhost or HTTPS. Remove them to go on.");
  const sum = await crypto.subtle.digest("SHA-256", await file.arrayBuffer());
  return "sha256:" + Array.from(new Uint8Array(sum), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

// send posts the draft, and uploads what the server says it lacks.
async function send(path, query) {
  for (const input of draft.inputs) if (input.file) input.identity ??= await identify(input.file);
  const proposal = { ...draft, version: 1, inputs: draft.inputs.map(({ file, ...input }) => input) };
  const post = async () => [proposal, await api(path, { method: "POST", query, body: JSON.stringify(proposal) })];
  return post().catch(async (error) => {
    if (!error.missing) throw error;
    for (const { file, identity } of draft.inputs) {
      if (file && error.missing.includes(identity)) await request(`inputs/${identity}`, { method: "PUT", body: file });
    }
    return post();
  });
}

function outcome(proposal, result, plan, id) {
  return [
    h("div.verdict", badge(result.outcome), id && h("a", { href: href(`jobs/${id}`) }, "Open the job")),
    h("div.stack", { "data-state": result.outcome },
      result.diagnostics.length > 0 && card("Diagnostics", null, program(proposal, result.diagnostics)),
      outputCards(result), memoryCard(result, plan), planCard(plan)),
  ];
}

export function tryIt({ signal }) {
  const results = h("div.stack.results", h("div.empty.waiting", h("strong", "Nothing has run yet"),
    h("span", "Check gives the plan and the memory bound. Run also gives the output.")));
  const chips = live("div.chips", (inputs) => inputs.map(({ path, size }) => h("span.chip.input",
    h("span.mono.clip", path), h("span.muted", bytes(size)),
    h("button", { type: "button", "aria-label": `Remove ${path}`, onclick: () => setInputs([path], []) }, "×"))));

  function setInputs(removed, added) {
    draft.inputs = [...draft.inputs.filter((input) => !removed.includes(input.path)), ...added];
    chips.show(draft.inputs.filter((input) => input.kind === "file").map(({ path, size }) => ({ path, size })));
  }

  const picker = h("input", { type: "file", multiple: true, hidden: true });
  picker.addEventListener("change", () => {
    const files = [...picker.files], large = files.find((file) => file.size > maxFile);
    picker.value = "";
    if (large) return report(new Error(`${large.name} is larger than ${bytes(maxFile)}. Use skilleffect submit for it.`));
    setInputs(files.map((file) => file.name), files.map((file) => ({ path: file.name, kind: "file", size: file.size, file })));
  });
  const check = button(".check", "Check", async () => {
    report(null);
    const [proposal, checked] = await send("check");
    put(results, outcome(proposal, checked, checked.plan));
  });
  const run = button(".primary.run", "Run", async () => {
    report(null);
    const [proposal, answer] = await send("jobs", { wait: "3s" });
    if (answer.report) put(results, outcome(proposal, answer.report, null, answer.job.id));
    else if (!signal.aborted) location.hash = href(`jobs/${answer.id}`); // its own page follows a long job
  });
  const editor = h("textarea", {
    spellcheck: "false", autocapitalize: "off", wrap: "off", "aria-label": "Python source",
    oninput: () => (draft.source = editor.value),
    onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run.click(),
  }, draft.source);
  setInputs([], []);
  return [
    h("div.title", h("div", h("h1", "Try a program"), h("p.muted", "It runs as any other job does, and sees the files that you add."))),
    h("div.halves",
      card("Python", draft.cells ? `cell ${draft.cells.length + 1}` : "Ctrl+Enter runs", editor,
        h("footer", chips, picker, button(".quiet", "Add files", () => picker.click()), h("div.actions", check, run))),
      results),
  ];
}
