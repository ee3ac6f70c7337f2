// The controls, and `render`, which makes the page show its state (address.js).

const LEVEL_TITLES = { broad: "Broad", cluster: "Clusters", fine: "Fine" };
const COLOURINGS = { "": "Cluster", density: "Density", distance: "Distance (U-matrix)" };
const TYPING_PAUSE = 160; // milliseconds

// What the state names, once the source has given it.
let opened = {}; // a region: { level, group, parts }; a cell: { level, group, cell }; a text: { text, cell }
let found = null; // see search()
let column = null; // the one that colours the map
let latestRender = 0;
let typing;

async function whatIsOpen() {
  const [kind, digits] = (state.open ?? "").split(":");
  if (!/^\d+$/.test(digits)) return {};
  const at = Number(digits);
  if (kind === "cell") return at < allCells.length ? { level: kind, group: at, cell: at } : {};
  if (regionLevels.includes(kind))
    return levels[kind].sizes[at] > 0 ? { level: kind, group: at, parts: partsOf(kind, at) } : {};
  const text = kind === "text" && (await source.details(at));
  return text ? { text, cell: text.groups.cell >= 0 ? text.groups.cell : undefined } : {};
}

async function render() {
  const turn = ++latestRender;
  const isLatest = () => turn === latestRender;
  document.body.ariaBusy = true;
  clearTimeout(settling);
  settling = undefined;
  try {
    const query = state.q?.trim();
    const named = await Promise.all([
      whatIsOpen(),
      !query ? null : found?.query === query ? found : search(query),
      state.colour?.startsWith("column:") ? source.column(state.colour.slice("column:".length)) : null,
    ]);
    if (!isLatest()) return;
    [opened, found, column] = named;
    const focused = document.activeElement;
    const view = Object.hasOwn(VIEWS, state.view) ? VIEWS[state.view] : VIEWS.map;
    const children = view.build && (await awaited(view.build()));
    if (!isLatest()) return;
    fill(byId("view"), children).hidden = !view.build;
    byId("explore").hidden = Boolean(view.build);
    showControls(view);
    if (view.build) fill(byId("panel"));
    else await showExplorer();
    if (!isLatest()) return;
    showEditing();
    returnToPlace();
    const content = byId(view.build ? "view" : "panel");
    if (!focused.isConnected && document.activeElement === document.body) {
      (byId(focused.id) ?? content).focus({ preventScroll: true });
      if (!history.state?.scroll && content.getBoundingClientRect().top < 0) content.scrollIntoView(); // on a phone
    }
    const title = content.querySelector("h2")?.textContent ?? "";
    byId("spoken").textContent = title;
    document.title = [(state.open || state.view || found) && title, data.title, "textcomb"]
      .filter(Boolean)
      .join(" · ");
  } finally {
    if (isLatest()) document.body.ariaBusy = false;
  }
}

function showExplorer() {
  recolour(); // first, since the legend's height decides the map's
  measure();
  const view = wantedView();
  if (state.open) state.at = viewText(view); // so that coming back shows this very view
  cursor = opened.cell ?? cursor;
  hideTip();
  if (drawn && (drawn.cells <= LIVE_CELLS || viewText(view) === viewText(camera))) drawMap();
  flyTo(view);
  return drawPanel(view);
}

/** Note the board's size in `frame`, and say whether it has changed. */
function measure() {
  const [width, height] = [board.clientWidth, board.clientHeight];
  const hasChanged = width > 0 && (width !== frame.width || height !== frame.height);
  if (hasChanged) Object.assign(frame, { width, height });
  return hasChanged;
}

function showControls(shown) {
  const tab = ([key, view]) =>
    link(
      { view: view.build && key },
      { id: `tab-${key}`, "aria-current": view === shown },
      view.title,
      view.count?.() > 0 && html("small", {}, number(view.count())),
    );
  const views = Object.entries(VIEWS).filter(([, view]) => view.isOffered?.() ?? true);
  fill(byId("tabs"), views.map(tab));
  if (!typing && byId("search").value.trim() !== (state.q ?? "").trim()) byId("search").value = state.q ?? "";
  byId("colour").value = state.colour ?? "";
}

/** Take up the page's contents: at the start, and whenever the server has newer ones. */
function start(contents) {
  adopt(contents);
  source = data.served ? new ServerSource() : new FileSource();
  found = drawn = cursor = undefined;

  const { ok, rows } = data.counts;
  const placed = ok < rows ? `${number(ok)} of ${counted(rows, "text")}` : counted(rows, "text");
  const clusters = levels.cluster.used.filter(group => !isIgnored("cluster", group));
  document.querySelector("h1").textContent = data.title;
  byId("summary").textContent = `${placed} in ${counted(clusters.length, "cluster")}`;
  byId("search").placeholder = data.shared ? "Search the names and terms" : "Search the texts and groups";

  const choose = level => go({ level, open: regionLevels.includes(opened.level) && level ? "" : state.open });
  const button = (value, title, ...more) =>
    html("button", { value, onclick: () => choose(value) }, title, more);
  fill(
    byId("levels"),
    button("", "Auto"),
    regionLevels.map(level =>
      button(level, LEVEL_TITLES[level], html("small", {}, number(countedGroups(level).length))),
    ),
  ).hidden = regionLevels.length < 2;

  const columns = source.columns.map(name => option(`column:${name}`, name));
  const absent = (data.absentColumns ?? []).map(name => option("", name));
  fill(
    byId("colour"),
    Object.entries(COLOURINGS).map(entry => option(...entry)),
    optionGroup("Input columns", columns),
    optionGroup("No room here: use textcomb serve", absent, { disabled: "" }),
  );
  return render();
}

byId("colour").addEventListener("change", ({ target }) => go({ colour: target.value, value: "" }));

byId("search").addEventListener("input", ({ target }) => {
  clearTimeout(typing);
  typing = setTimeout(() => {
    typing = undefined;
    // One step of Back undoes a whole search, however many letters it took.
    go({ q: target.value, open: "", at: "" }, { replace: Boolean(state.q && target.value) && !state.open });
  }, TYPING_PAUSE);
});

addEventListener("keydown", event => {
  if (state.view || isTyping(event)) return;
  if (event.key === "Escape" && state.open) goBack();
  else if (event.key === "Escape" && state.q) go({ q: "" });
  else if (event.key === "/") {
    event.preventDefault();
    byId("search").select();
  }
});

addEventListener("unhandledrejection", ({ reason }) => announce(reason?.message ?? String(reason), true));

readAddress();
unpack(byId("data").textContent)
  .then(start)
  .then(() => {
    const redraw = () => {
      Object.assign(camera, overMap(camera));
      drawMap();
    };
    if (data.served) watchFolder();
    new ResizeObserver(() => measure() && drawn && redraw()).observe(board);
  });
