// The panel beside the map: the groups in sight, what a search found, or what is open.

const SHOWN_FORMS = 12;
let latestPanel = 0;

const countedGroups = level => levels[level].used.filter(group => !isIgnored(level, group));

function overview(view) {
  const level = shownLevel(view.zoom);
  const all = countedGroups(level);
  const isSeen = group => cellsOf(levels[level], group).some(cell => inSight(centreOf(cell), view));
  const seen = view.zoom > 1 ? all.filter(isSeen) : all;
  const ignored = levels.cluster.used.filter(group => isIgnored("cluster", group));
  const title =
    (seen.length < all.length ? `${number(seen.length)} of ` : "") + counted(all.length, NOUNS[level]);
  const finest = regionLevels.at(-1);
  const opens = !state.level && level !== finest;
  return [
    heading(
      title,
      seen.length < all.length ? "Those in sight" : "Largest first",
      opens && `open one or zoom in for ${counted(countedGroups(finest).length, NOUNS[finest])}`,
    ),
    source.limits && note(source.limits),
    groupList("overview", level, seen, 150),
    section("Ignored", ignored.length, ignored.length > 0 && groupList("ignored", "cluster", ignored)),
  ];
}

function results() {
  const { query, total, counts, groups, related, forms } = found;
  const level = regionLevels.includes(state.level) ? state.level : "cluster";
  const holders = levels[level].used.filter(group => counts[level][group] > 0);
  holders.sort((a, b) => counts[level][b] - counts[level][a]);
  const holder = group => groupItem({ level, group }, counts[level][group], counts[level][holders[0]]);
  const most = greatest([...groups, ...related].map(sizeOf));
  const subject = match =>
    groupItem(match, sizeOf(match), most, [
      `${NOUNS[match.level]} · `,
      marked(levels[match.level].terms[match.group]),
    ]);
  const others = forms.flatMap(([word, own]) => own.filter(form => form !== word));
  const isEmpty = !total && !groups.length && !related.length && !found.described.size;
  const more = others.length > SHOWN_FORMS ? "…" : "";
  return [
    heading(
      quoted(query),
      !data.shared && counted(total, source.sampled ? "sampled text" : "text"),
      counted(groups.length, "group"),
      others.length > 0 && `also as ${others.slice(0, SHOWN_FORMS).join(", ")}${more}`,
    ),
    source.limits && note(source.limits),
    actions(),
    isEmpty && note("Nothing matches. Try fewer words, or end one with *."),
    section("Groups about it", groups.length, paged("groups subjects", groups, subject, 6)),
    section("Groups about a part of it", related.length, paged("groups related", related, subject, 4)),
    section(`Matching texts by ${NOUNS[level]}`, holders.length, paged("groups holders", holders, holder, 4)),
    textList("Texts", {}),
  ];
}

/** The way back, and the groups that the open thing lies in. */
function trail() {
  const { level, group, text } = opened;
  let around = level ? ancestorsOf(level, group) : [];
  if (text)
    around = regionLevels.map(at => ({ level: at, group: text.groups[at] })).filter(step => step.group >= 0);
  // A broad group is a step on the way only where the map starts with those.
  const steps = around.filter(
    step => step.level !== "broad" || zoomFor("cluster") > 1 || state.level === "broad",
  );
  const step = at => [
    " › ",
    link(opening(at.level, at.group), { class: "link" }, isolated(nameOf(at.level, at.group))),
  ];
  const top = link({ open: "", at: "" }, { class: "link" }, found ? "All matches" : "Whole map");
  return html(
    "nav",
    { class: "trail", "aria-label": "Where this is" },
    html("button", { class: "link", onclick: goBack }, "← Back"),
    html("span", {}, top, steps.map(step)),
  );
}

function panelFor(view) {
  if (opened.text) return [trail(), textDetails(opened.text)];
  if (opened.level) return [trail(), groupDetails(opened)];
  if (state.open)
    return [trail(), heading("Not here", "The link names something that this page does not hold.")];
  return found ? results() : overview(view);
}

async function drawPanel(view = camera) {
  const turn = ++latestPanel;
  const children = await awaited(panelFor(view));
  if (turn === latestPanel) fill(byId("panel"), children);
}
