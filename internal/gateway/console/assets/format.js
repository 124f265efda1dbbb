const digits = (n) => Number(n.toPrecision(n >= 1000 ? 4 : 3)).toLocaleString("en");

export function bytes(n = 0) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(n, 1)) / 10));
  return `${digits(n / 1024 ** power)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

export function duration(ms) {
  ms = Math.max(0, ms); // two hosts' clocks may differ
  if (ms < 1000) return `${ms < 10 ? ms.toFixed(1) : Math.round(ms)} ms`;
  if (ms < 60_000) return `${digits(ms / 1000)} s`;
  return `${Math.floor(ms / 60_000)} min ${Math.floor(ms / 1000) % 60} s`;
}

// instant keeps the microseconds that Date drops.
export const instant = (text) => Date.parse(text) + Number("0." + (text.match(/\.\d{3}(\d+)/)?.[1] ?? "0"));

export const clock = (time) => new Date(time).toLocaleTimeString([], { hourCycle: "h23" });

export function when(time) {
  if (!time) return "";
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  return today ? clock(date) : `${date.toLocaleDateString([], { month: "short", day: "numeric" })}, ${clock(date)}`;
}

export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

export const percent = (part, whole) => `${whole ? Math.round((100 * part) / whole) : 0}%`;
