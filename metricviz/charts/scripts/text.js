// Elements and numbers. Text only ever enters the page as a text node, never as markup.

export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

export const div = (name, ...children) => element("div", { class: name }, ...children);

/** **bold**, _{below} and ^{above}, as elements. It is for our own words, and not a user's. */
export function marked(words) {
  const tags = [null, "b", "sub", "sup"];
  const parts = words.split(/\*\*(.+?)\*\*|_\{(.+?)\}|\^\{(.+?)\}/);
  return parts.flatMap((part, i) =>
    part === undefined ? [] : i % 4 ? element(tags[i % 4], {}, part) : part,
  );
}

export function button(label, onClick, attributes = {}) {
  const made = element("button", { type: "button", ...attributes }, label);
  made.addEventListener("click", onClick);
  return made;
}

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

const GROUPED = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 15 });

/** A few significant digits, spelled as `wording.rounded` spells them. */
export function rounded(value, digits = 3) {
  const short = Number(value.toPrecision(digits));
  const plain = short === 0 || (Math.abs(short) >= 1e-3 && Math.abs(short) < 1e6);
  const text = plain ? GROUPED.format(short + 0) : short.toExponential().replace("+", "");
  return text.replaceAll("-", "−");
}

export const percent = (share) => `${Math.round(100 * share)}%`;

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** The position of the item with the smallest cost. */
export function cheapest(items, cost) {
  const costs = items.map(cost);
  return costs.indexOf(Math.min(...costs));
}
