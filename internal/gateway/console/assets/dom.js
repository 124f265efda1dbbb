// Every element is made here, and a string only ever becomes a text node.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") Object.assign(element.style, value);
    else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value || value === 0) element.setAttribute(name, value === true ? "" : value);
  }
  return put(element, children);
}

// put replaces an element's children, leaving out false, null and undefined.
export function put(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

// h("div.card.wide", {title}, ...children) makes an element. The attributes may be left out.
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  return fill(element, rest[0]?.constructor === Object ? rest.shift() : {}, rest);
}

export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// live returns an element whose show(data) redraws only when the data differ, so polling keeps focus and selection.
export function live(selector, draw) {
  const element = h(selector);
  let shown = null;
  element.show = (data) => {
    const key = JSON.stringify(data);
    if (key !== shown) put(element, draw(data));
    shown = key;
  };
  return element;
}

export const card = (title, aside, ...body) =>
  h("section.card", h("header", h("h2", title), aside && h("div.aside", aside)), body);

export const empty = (title, hint) => h("div.empty", h("strong", title), hint && h("span", hint));

export const badge = (state) => h("span.badge", { "data-state": state }, state);

export const meter = (part, whole) =>
  h("div.meter", h("div", { style: { width: `${whole ? Math.min(100, (100 * part) / whole) : 0}%` } }));

// table takes headings, of which those that start with ">" hold numbers, and rows of cells.
export function table(headings, rows) {
  const kind = (i) => (headings[i].startsWith(">") ? ".number" : "");
  return h("div.scroll", h("table",
    h("thead", h("tr", headings.map((heading, i) => h("th" + kind(i), heading.replace(">", ""))))),
    h("tbody", rows.map((cells) => h("tr", cells.map((cell, i) => h("td" + kind(i), cell)))))));
}

// button runs an action, and is disabled until that ends.
export function button(selector, label, action) {
  const element = h("button" + selector, { type: "button" }, label);
  element.addEventListener("click", async () => {
    element.disabled = true;
    try {
      await action();
    } catch (error) {
      report(error);
    } finally {
      element.disabled = false;
    }
  });
  return element;
}

export const notice = h("div.notice", { role: "alert" });

export function report(error) {
  if (error?.name !== "AbortError") put(notice, error?.message);
}
