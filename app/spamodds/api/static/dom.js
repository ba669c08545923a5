// Building elements and writing figures. Strings only ever become text nodes, never markup.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

export const note = (text) => element("p", { className: "note" }, text);

export const folded = (title, ...children) => element("details", {}, element("summary", {}, title), ...children);

/** The entries of a <dl>, from [name, value] pairs. */
export const entries = (pairs) =>
  pairs.map(([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value)));

export const count = (number) => number.toLocaleString("en");

/** Rounding must not make a small chance look like none. */
export function percent(share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share < 1 && share > 0.999) return ">99.9%";
  return `${(share * 100).toFixed(1)}%`;
}
