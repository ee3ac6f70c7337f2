// The controls, and the one way that the state changes.

const LEVEL_TITLES = { broad: "Broad", cluster: "Clusters", fine: "Fine" };
const COLOURINGS = { cluster: "Cluster", density: "Density", distance: "Distance (U-matrix)" };
const scrolledTo = []; // the panel's position at each depth of the trail, for the way back

function update(changes) {
  const [panel, focused, depth] = [byId("panel"), document.activeElement, state.trail.length];
  scrolledTo[depth] = panel.scrollTop;
  Object.assign(state, changes);
  opened().level ??= state.level; // a group's number means something only at its own level

  const { build } = VIEWS[state.view];
  byId("explore").hidden = Boolean(build);
  fill(byId("view"), build?.()).hidden = !build;
  for (const tab of byId("tabs").children) tab.setAttribute("aria-current", tab.value === state.view);
  for (const button of byId("levels").children)
    button.setAttribute("aria-pressed", button.value === state.level);
  if (build) return;

  drawMap("trail" in changes);
  drawPanel();
  if (changes.trail) {
    panel.scrollTop =
      state.trail.length < depth && !("found" in changes) ? (scrolledTo[state.trail.length] ?? 0) : 0;
    byId("spoken").textContent = panel.querySelector("h2").textContent;
  }
  if (!focused.isConnected) {
    (byId(focused.id) ?? panel).focus({ preventScroll: true });
    if (panel.getBoundingClientRect().top < 0) panel.scrollIntoView(); // on a narrow screen, the page scrolls
  }
}

function searchFor(query) {
  byId("search").value = query;
  update({ found: search(query.trim()), trail: [] });
}

function start() {
  const { ok, rows, clusters } = data.counts;
  const placed = ok < rows ? `${number(ok)} of ${counted(rows, "text")}` : counted(rows, "text");
  byId("summary").textContent = `${placed} in ${counted(clusters, "cluster")}`;

  fill(
    byId("tabs"),
    Object.entries(VIEWS).map(([view, { title, count }]) =>
      html(
        "button",
        { value: view, onclick: () => update({ view }) },
        title,
        count > 0 && html("small", {}, number(count)),
      ),
    ),
  );

  const changeLevel = key =>
    update({ level: key, trail: opened().group === undefined ? state.trail.slice(-1) : [] });
  fill(
    byId("levels"),
    Object.entries(levels).map(([key, { sizes }]) =>
      html(
        "button",
        { value: key, onclick: () => changeLevel(key) },
        LEVEL_TITLES[key],
        html("small", {}, sizes.filter(Boolean).length),
      ),
    ),
  ).hidden = Object.keys(levels).length < 2;

  const option = (value, title) => html("option", { value }, title);
  const columns = data.columns.map(({ name }, at) => option(at, name.slice(0, 60)));
  fill(
    byId("colour"),
    Object.entries(COLOURINGS).map(entry => option(...entry)),
    columns.length > 0 && html("optgroup", { label: "Input columns" }, columns),
  ).addEventListener("change", ({ target: { value } }) => {
    byId("search").value = "";
    update({ colour: value in COLOURINGS ? value : Number(value), value: null, found: null });
  });

  let typing;
  byId("search").placeholder = held ? "Search the texts" : "Search the terms";
  byId("search").addEventListener("input", ({ target }) => {
    clearTimeout(typing);
    typing = setTimeout(() => searchFor(target.value), 120);
  });

  addEventListener("keydown", event => {
    if (state.view !== "map" || event.target.matches("input, select")) return;
    if (event.key === "Escape") state.trail.length ? goBack() : searchFor("");
    if (event.key === "/") {
      event.preventDefault();
      byId("search").select();
    }
  });

  fill(byId("cells"), hexagons);
  update({});
  new ResizeObserver(() => state.view === "map" && aim()).observe(frame);
}

start();
