// The reader's choices live in the address, so that reloading, Back and a copied link all work.
//
//   view     a key of VIEWS; none is the map
//   open     what the panel shows: "cluster:3", "fine:120", "cell:7", "text:451"
//   q        the search
//   level    a level that stays whatever the zoom
//   colour   "density", "distance" or "column:NAME";  value: one value of that column
//   at       the camera: "x,y,zoom"; none shows what is open
//
// A view may add keys of its own. The place in a list is in `history.state`, which outlasts a reload.

let state = {};
let remembering;

function addressOf(choices) {
  const address = new URL(location.href);
  const given = Object.entries(choices).filter(([, value]) => value !== "" && value != null);
  address.hash = `#${new URLSearchParams(given)}`.replaceAll("%3A", ":").replaceAll("%2C", ",");
  return address.href;
}

function readAddress() {
  state = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/** The one way that the state changes. With `replace`, Back skips the state that it leaves. */
function go(changes, { replace = false } = {}) {
  remember();
  const address = addressOf({ ...state, ...changes });
  const keepsPlace = Object.keys(changes).every(key => ["colour", "value"].includes(key));
  const steps = (history.state?.steps ?? 0) + !replace; // how far Back can go within the page
  const place = keepsPlace ? { ...history.state, focus: undefined, steps } : { steps };
  if (address !== location.href) history[replace ? "replaceState" : "pushState"](place, "", address);
  readAddress();
  return render();
}

/** What `go` and `link` take to open a group, a cell or a text. */
const opening = (level, group) => ({ view: "", open: `${level}:${group}`, at: "" });

const scrollers = () => [byId("panel"), byId("main"), document.scrollingElement];
const tabStops = () => [...document.querySelectorAll(":is(#panel, #view) a")];

/** Note the reader's place, for their return. */
function remember() {
  clearTimeout(remembering);
  if (document.body.ariaBusy === "true") return; // what shows is not yet this state's
  const lists = [...document.querySelectorAll("[data-list]")];
  const place = {
    steps: history.state?.steps ?? 0,
    lists: Object.fromEntries(lists.map(list => [list.dataset.list, list.children.length])),
    scroll: scrollers().map(element => element.scrollTop),
    focus: tabStops().indexOf(document.activeElement),
  };
  history.replaceState(place, "", addressOf(state));
}

function rememberSoon() {
  clearTimeout(remembering);
  remembering = setTimeout(remember, 150);
}

function returnToPlace() {
  const { scroll = [0, 0], focus } = history.state ?? {};
  if (document.activeElement.matches("body, #panel, #view"))
    tabStops()[focus]?.focus({ preventScroll: true });
  scroll.forEach((top, at) => (scrollers()[at].scrollTop = top));
}

/** Back within the page; from a link that was opened afresh, to the whole map. */
function goBack() {
  if (history.state?.steps) history.back();
  else go(state.open ? { open: "", at: "" } : { q: "", at: "" });
}

history.scrollRestoration = "manual";
addEventListener("scroll", rememberSoon, true);
addEventListener("popstate", () => {
  clearTimeout(remembering);
  readAddress();
  render();
});
