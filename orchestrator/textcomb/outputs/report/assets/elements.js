// Building blocks. Users' strings reach the page only as text nodes and attribute values, never as markup.

const byId = id => document.getElementById(id);
const range = count => Array.from({ length: count }, (_, index) => index);
const sum = values => values.reduce((total, value) => total + value, 0);
const greatest = values => values.reduce((most, value) => Math.max(most, value), 0);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const number = value => value.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = share => `${(100 * share).toFixed(share > 0 && share < 0.0995 ? 1 : 0)}%`;

/** Replace an element's children. They may be nested in arrays; false and null are skipped. */
function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat(Infinity)) if (child !== false && child != null) parent.append(child);
  return parent;
}

function dress(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") Object.assign(element.style, value);
    else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  return fill(element, children);
}

const html = (tag, attributes = {}, ...children) => dress(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  dress(document.createElementNS(byId("map").namespaceURI, tag), attributes, children);

const quiet = (...children) => html("span", { class: "quiet" }, children);
const note = text => html("p", { class: "note" }, text);
const link = (text, onclick) => html("button", { class: "link", onclick }, text);
const swatch = background => html("span", { class: "swatch", style: { background } });
const bar = share => html("span", { class: "bar" }, html("span", { style: { width: `${100 * share}%` } }));
const line = (before, name, ...after) =>
  html("span", { class: "line" }, before, html("span", { class: "name" }, html("bdi", {}, name)), after);
const section = (heading, items, body) => items.length > 0 && [html("h3", {}, heading), body];

/** A list that shows `step` more items at a time. */
function paged(kind, items, render, step = 30) {
  const list = html("ul", { class: kind });
  const more = html("button", { class: "more", onclick: () => extend().querySelector("button")?.focus() });
  function extend() {
    const shown = list.children.length;
    list.append(...items.slice(shown, shown + step).map(item => html("li", {}, render(item))));
    more.textContent = `Show more (${number(items.length - list.children.length)})`;
    more.hidden = list.children.length === items.length;
    return list.children[shown];
  }
  extend();
  return [list, more];
}
