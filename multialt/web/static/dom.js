// Elements and numbers for the page. A string always becomes a text node, never markup.

export const byId = (id) => document.getElementById(id);

export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  return show(element, children);
}

/** Replace what an element holds. Lists are flattened, and false and null are left out. */
export function show(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child !== false && child != null) element.append(child);
  return element;
}

/** Let a long name break after its underscores. */
export const breakable = (name) => name.split(/(?<=_)/).map((part, place) => [place > 0 && el("wbr"), part]);

export const section = (title, ...children) => el("section", {}, el("h3", {}, title), children);
export const hint = (...text) => el("p", { class: "hint" }, text);
export const bullets = (texts) => el("ul", {}, texts.map((text) => el("li", {}, text)));

export const button = (text, onclick, style = "") => el("button", { type: "button", class: style, onclick }, text);
export const actions = (...buttons) => el("div", { class: "actions" }, buttons);

export function table(header, rows) {
  const line = ([first, ...rest]) => el("tr", {}, el("th", { scope: "row" }, first), rest.map((cell) => el("td", {}, cell)));
  const top = el("tr", {}, header.map((name) => el("th", { scope: "col" }, name)));
  return el("table", {}, el("thead", {}, top), el("tbody", {}, rows.map(line)));
}

export const number = (value, digits = 6) => String(Number(Number(value).toPrecision(digits)));
export const count = (value) => value.toLocaleString("en");
export const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share) => `${Number((100 * share).toFixed(1))}%`;

/** A probability is never shown as 0% or 100%. */
export const chance = (share) => (share < 0.001 ? "< 0.1%" : share > 0.999 ? "> 99.9%" : percent(share));

export function listed(names, most = 12) {
  const more = names.length > most ? ` and ${count(names.length - most)} more` : "";
  return names.slice(0, most).join(", ") + more;
}
