import { h } from "./dom.js";

const keywords = "and as assert async await break class continue def del elif else except finally for from global if import in is " +
  "lambda nonlocal not or pass raise return try while with yield True False None";
// It only colours, so an unclosed string simply runs to the end.
const tokens = new RegExp([
  String.raw`(?<comment>#.*)`,
  String.raw`(?<string>(?:\b[rbfu]{1,2})?(?:"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)|"(?:\\[^]|[^"\\\n])*"?|'(?:\\[^]|[^'\\\n])*'?))`,
  String.raw`(?<keyword>\b(?:${keywords.replaceAll(" ", "|")})\b)`,
  String.raw`(?<numeral>\b\d[\w.]*)`,
  String.raw`(?<call>\b[A-Za-z_]\w*(?=\())`,
].join("|"), "g");

// colour returns the nodes of each line.
function colour(text) {
  const lines = [[]];
  const add = (part, kind) => part.split("\n").forEach((piece, i) => {
    if (i) lines.push([]);
    if (piece) lines.at(-1).push(kind ? h("span." + kind, piece) : piece);
  });
  let done = 0;
  for (const match of text.matchAll(tokens)) {
    add(text.slice(done, match.index));
    add(match[0], Object.keys(match.groups).find((kind) => match.groups[kind]));
    done = match.index + match[0].length;
  }
  add(text.slice(done));
  return lines;
}

export const diagnostic = (d) => h("div.diagnostic", h("p", h("code.chip", d.code), d.cause), d.hint && h("p.muted", d.hint));

// caret points at a column, behind an invisible copy of what precedes it, so tabs and wide letters line up.
const caret = (line, column) => h("div.line.caret", { "aria-hidden": "true" },
  h("code", h("span", [...line].slice(0, column - 1).join("")), "▲"));

// listing shows source with each diagnostic below its line, and those that have no line first.
export function listing(source, diagnostics = []) {
  const text = source.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n").replace(/\n$/, ""), plain = text.split("\n");
  const byLine = Map.groupBy(diagnostics, (d) => Math.min(d.line ?? 0, plain.length));
  return h("div.listing",
    byLine.get(0)?.map(diagnostic),
    colour(text).map((nodes, i) => {
      const here = byLine.get(i + 1);
      return [
        h(here ? "div.line.marked" : "div.line", { "data-number": i + 1 }, h("code", nodes)),
        here?.map((d) => [d.column > 0 && caret(plain[i], d.column), diagnostic(d)]),
      ];
    }));
}

// program shows a proposal's source, after the earlier cells if it has any.
export function program({ source, cells = [] }, diagnostics = []) {
  const last = cells.length + 1;
  return [...cells, source].map((text, i) => [
    cells.length > 0 && h("h3", `Cell ${i + 1}`, i < cells.length && h("span.muted", "replayed")),
    listing(text, diagnostics.filter((d) => Math.min(d.cell ?? last, last) === i + 1)),
  ]);
}
