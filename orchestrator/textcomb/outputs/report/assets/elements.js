// Building blocks. Users' strings reach the page only as text nodes and attribute values, never as markup.

const byId = id => document.getElementById(id);
const range = count => Array.from({ length: count }, (_, index) => index);
const sum = values => values.reduce((total, value) => total + value, 0);
const greatest = values => values.reduce((most, value) => Math.max(most, value), 0);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const number = value => value.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = share =>
  `${(100 * share).toFixed(share > 0 && share < 0.0995 ? (share < 0.001 ? 2 : 1) : 0)}%`;

/** Replace an element's children. They may be nested in arrays; false and null are skipped. */
function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat(Infinity)) if (child !== false && child != null) parent.append(child);
  return parent;
}

/** Children with every promise among them awaited, at any depth. */
async function awaited(children) {
  const value = await children;
  return Array.isArray(value) ? Promise.all(value.map(awaited)) : value;
}

function dress(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") Object.assign(element.style, value);
    else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null) element.setAttribute(name, value);
  }
  return fill(element, children);
}

const html = (tag, attributes = {}, ...children) => dress(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  dress(document.createElementNS(byId("marks").namespaceURI, tag), attributes, children);

const isolated = text => html("bdi", {}, text); // so that right-to-left words keep their place in a line
const quiet = (...children) => html("span", { class: "quiet" }, children);
const quietParagraph = (...children) => html("p", { class: "quiet" }, children);
const note = (...children) => html("p", { class: "note" }, children);
const swatch = background => html("span", { class: "swatch", style: { background } });
const bar = share => html("span", { class: "bar" }, html("span", { style: { width: `${100 * share}%` } }));
const line = (before, name, ...after) =>
  html("span", { class: "line" }, before, html("span", { class: "name" }, name), after);
const barItem = (name, share, figure) => html("li", {}, line(null, name, bar(share), quiet(figure)));
const card = (...children) => html("div", { class: "card" }, children);
const option = (value, title) => html("option", { value }, title.slice(0, 60));
const optionGroup = (label, options, attributes) =>
  options.length > 0 && html("optgroup", { label, ...attributes }, options);
const section = (title, count, body) => count > 0 && [html("h3", {}, title), body];
const facts = (...items) => items.filter(Boolean).flatMap((item, at) => [at > 0 && " · ", isolated(item)]);
const heading = (title, ...items) => [html("h2", { dir: "auto" }, title), quietParagraph(facts(...items))];

/** A link to another state of the page (address.js). */
function link(changes, attributes, ...children) {
  const onclick = event => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return; // it opens in another tab
    event.preventDefault();
    go(changes);
  };
  return html("a", { href: addressOf({ ...state, ...changes }), onclick, ...attributes }, children);
}

/**
 * A promise of a list that shows `step` more items at a time. `load(start, count)` gives their elements.
 * Going back to a list shows as many as before, which it remembers by its `name`, also its class.
 */
async function pagedFrom(name, total, load, step = 30) {
  const list = html("ul", { class: name, "data-list": name });
  const more = html("button", { class: "more" });
  async function extend(count) {
    const shown = list.children.length;
    more.disabled = true;
    list.append(...(await load(shown, count)).map(item => html("li", {}, item)));
    more.textContent = `Show more (${number(total - list.children.length)})`;
    more.hidden = list.children.length >= total;
    more.disabled = false;
    return list.children[shown];
  }
  more.addEventListener("click", async () => (await extend(step))?.querySelector("a")?.focus());
  await extend(Math.max(step, history.state?.lists?.[name] ?? 0));
  return [list, more];
}

/** Like `pagedFrom`, for items that are at hand. `render` may give a promise. */
function paged(name, items, render, step) {
  const load = (start, count) => awaited([...items.slice(start, start + count)].map(item => render(item)));
  return pagedFrom(name, items.length, load, step);
}

const isTyping = ({ target }) => target.matches("input:not([type=checkbox]), select, dialog, dialog *");

const MESSAGE_TIME = 10e3; // milliseconds; an error stays until it is dismissed
let messageTimer;

/** Say something at the foot of the window, and to a screen reader. */
function announce(message, isError = false) {
  clearTimeout(messageTimer);
  if (message && !isError) messageTimer = setTimeout(announce, MESSAGE_TIME, "");
  const close = html("button", { "aria-label": "Dismiss", onclick: () => announce("") }, "×");
  const box = fill(byId("message"), message && [html("span", { dir: "auto" }, message), close]);
  box.className = isError ? "error" : "";
}
