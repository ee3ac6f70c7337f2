// Editing, on a served page. Each edit goes to the folder at once (server/edits.py), and the page then
// takes up the new contents, as it does when another tab or a command changes the folder.

const WATCH = 2000; // milliseconds between looks at the folder
const dialog = byId("dialog");
const selected = new Set(); // rows that are ticked, in any list
let isEditing = false;

async function refresh() {
  remember();
  await start(await source.ask("page/contents"));
}

function watchFolder() {
  async function check() {
    const { revision } = await source.ask("page/revision").catch(() => data); // the next action reports it
    if (revision !== data.revision && !isEditing && !pointers.size) await refresh();
  }
  (function loop() {
    setTimeout(() => (document.hidden ? Promise.resolve() : check()).finally(loop), WATCH);
  })();
  addEventListener("focus", check);
}

/** What the reader saw of some groups, so that the server can refuse if they are now something else. */
const seen = (level, ...groups) => groups.map(group => ({ level, group, name: nameOf(level, group) }));

async function edit(change) {
  if (isEditing) return;
  isEditing = true;
  announce("Saving…");
  try {
    const { text } = await source.ask("page/edit", {}, change);
    if (change.action === "move") selected.clear();
    await refresh();
    // What was open may be gone, and a split cluster's new parts show best from above.
    if (state.open && (change.action === "split" || !(opened.level || opened.text)))
      await go({ open: "", at: "" });
    else if (change.action === "merge") await go({ at: "" }, { replace: true });
    announce(text);
  } catch (error) {
    await refresh().catch(() => {});
    announce(error.message, true);
  } finally {
    isEditing = false;
  }
}

/** Ask in a dialog. `changeOf(form)` gives the edit, or nothing if the answer is not complete. */
function ask(title, verb, fields, changeOf) {
  function onsubmit(event) {
    event.preventDefault();
    const change = changeOf(new FormData(event.target));
    if (!change) return;
    dialog.close();
    edit(change);
  }
  const cancel = html("button", { type: "button", class: "button", onclick: () => dialog.close() }, "Cancel");
  const buttons = html("div", { class: "actions" }, cancel, html("button", { class: "button main" }, verb));
  const caption = html("h2", { id: "dialog-title", dir: "auto" }, title);
  fill(dialog, html("form", { onsubmit }, caption, fields, buttons)).showModal();
  dialog.querySelector("input").select();
}

function field(label, attributes) {
  const input = html("input", { dir: "auto", autocomplete: "off", ...attributes });
  return html("label", { class: "field" }, label, input);
}

/** A list of clusters to tick, which typing narrows. `chosen()` gives those ticked, or else the first found. */
function clusterChoice(type, except) {
  const { used, sizes } = levels.cluster;
  const clusters = used.filter(group => group !== except).sort((a, b) => sizes[b] - sizes[a]);
  const item = value => {
    const before = [html("input", { type, name: "cluster", value }), swatch(colourOf("cluster", value))];
    return html("label", {}, line(before, isolated(nameOf("cluster", value)), quiet(number(sizes[value]))));
  };
  const items = clusters.map(item);
  let first;
  function oninput({ target }) {
    const query = folded(target.value.trim());
    const matches = group => String(group) === query || folded(nameOf("cluster", group)).includes(query);
    first =
      query === "" ? undefined : (clusters.find(group => String(group) === query) ?? clusters.find(matches));
    items.forEach((label, at) => {
      label.hidden = !matches(clusters[at]) && !label.querySelector("input").checked;
      label.classList.toggle("first", clusters[at] === first);
    });
  }
  return {
    fields: [
      field("Find a cluster by its name or number", { type: "text", oninput }),
      html("div", { class: "choices" }, items),
    ],
    chosen: form =>
      form.has("cluster") ? form.getAll("cluster").map(Number) : first === undefined ? [] : [first],
  };
}

function askToRename(cluster) {
  const known = seen("cluster", cluster);
  const name = field("Name. An empty one brings back the automatic name.", {
    name: "name",
    value: known[0].name,
  });
  ask("Rename the cluster", "Rename", name, form => ({
    action: "rename",
    cluster,
    name: form.get("name"),
    seen: known,
  }));
}

function askToMerge(cluster) {
  const { fields, chosen } = clusterChoice("checkbox", cluster);
  const known = seen("cluster", ...levels.cluster.used);
  const name = field("Name for the whole", { name: "name", placeholder: nameOf("cluster", cluster) });
  ask(`Merge “${nameOf("cluster", cluster)}” with…`, "Merge", [fields, name], form => {
    const clusters = [cluster, ...chosen(form)];
    const concerned = known.filter(({ group }) => clusters.includes(group));
    return clusters.length > 1 && { action: "merge", clusters, name: form.get("name"), seen: concerned };
  });
}

function askToSplit(cluster) {
  const known = seen("cluster", cluster);
  const into = field("Number of parts", { name: "into", type: "number", min: 2, value: 2, required: "" });
  ask(`Split “${known[0].name}”`, "Split", into, form => ({
    action: "split",
    cluster,
    into: Number(form.get("into")),
    seen: known,
  }));
}

/** `texts` has `rows`, or what `source.list` takes. */
function askToMove(count, texts, except) {
  const { fields, chosen } = clusterChoice("radio", except);
  const known = seen("cluster", ...levels.cluster.used);
  const from = regionLevels.includes(texts.level) ? seen(texts.level, texts.group) : [];
  ask(`Move ${counted(count, "text")} to…`, "Move", fields, form => {
    const [to] = chosen(form);
    const concerned = [...from, ...known.filter(({ group }) => group === to)];
    return to !== undefined && { action: "move", ...texts, to, seen: concerned };
  });
}

const moveSelected = () => askToMove(selected.size, { rows: [...selected] });
const undo = () => data.lastEdit && edit({ action: "undo", last: data.lastEdit });

/** The edits of what the panel shows: { key, title, run }. */
function offered() {
  const { level, group, text } = opened;
  if (!data.served || state.view) return [];
  const move = (title, ...what) => ({ key: "v", title, run: () => askToMove(...what) });
  if (text)
    return text.groups.cluster < 0 ? [] : [move("Move to…", 1, { rows: [text.row] }, text.groups.cluster)];
  const matches = found && (level ? found.counts[level][group] : sum(found.counts.cluster));
  const moveMatches =
    matches > 0 && move("Move the matches to…", matches, { level, group, query: found.query });
  if (level !== "cluster") {
    const size = level && level !== "broad" && !found && levels[level].sizes[group];
    return [moveMatches, size > 0 && move("Move its texts to…", size, { level, group })].filter(Boolean);
  }
  const ignored = !isIgnored(level, group);
  const ignore = () => edit({ action: "ignore", cluster: group, ignored, seen: seen(level, group) });
  return [
    { key: "r", title: "Rename", run: () => askToRename(group) },
    { key: "m", title: "Merge", run: () => askToMerge(group) },
    { key: "s", title: "Split", run: () => askToSplit(group) },
    { key: "i", title: ignored ? "Ignore" : "Count again", run: ignore },
    moveMatches,
  ].filter(Boolean);
}

const keyHint = key => html("kbd", { "aria-hidden": true }, key.toUpperCase());

function actions() {
  const buttons = offered().map(({ key, title, run }) => {
    const attributes = { id: `edit-${key}`, class: "button", "aria-keyshortcuts": key, onclick: run };
    return html("button", attributes, title, keyHint(key));
  });
  return buttons.length > 0 && html("div", { class: "actions" }, buttons);
}

/** A box to tick beside a text in a list. */
function selector({ row, groups }) {
  if (!data.served || groups.cluster < 0) return null;
  function onchange({ target }) {
    if (target.checked) selected.add(row);
    else selected.delete(row);
    showEditing();
  }
  return html("input", { type: "checkbox", value: row, "aria-label": "Select this text", onchange });
}

function showEditing() {
  if (!data.served) return;
  Object.assign(byId("undo"), {
    hidden: false,
    disabled: !data.lastEdit,
    title: `${data.lastEdit?.text ?? "Nothing to undo."} (Ctrl+Z)`,
  });
  for (const box of document.querySelectorAll(".texts > li > input"))
    box.checked = selected.has(Number(box.value));
  function clear() {
    selected.clear();
    showEditing();
  }
  const buttons = [
    html("button", { class: "button", onclick: moveSelected }, "Move to…", keyHint("v")),
    html("button", { class: "button", onclick: clear }, "Clear"),
  ];
  fill(byId("selection"), `${counted(selected.size, "text")} selected`, buttons).hidden = !selected.size;
}

byId("undo").addEventListener("click", undo);

addEventListener("keydown", event => {
  if (!data?.served || isTyping(event) || event.altKey) return;
  const [key, isChord] = [event.key.toLowerCase(), event.ctrlKey || event.metaKey];
  const plain =
    key === "v" && selected.size ? moveSelected : offered().find(action => action.key === key)?.run;
  const run = isChord ? key === "z" && !event.shiftKey && undo : plain;
  if (!run) return;
  event.preventDefault();
  if (!event.repeat) run();
});
