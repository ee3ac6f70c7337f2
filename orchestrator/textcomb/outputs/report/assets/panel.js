// The panel beside the map: the list of groups, search results, or the group, cell or text that is open.

const visit = target =>
  update({ view: "map", trail: [...(state.view === "map" ? state.trail : []), target] });
const goBack = () =>
  update({ trail: state.trail.slice(0, -1), level: state.trail.at(-2)?.level ?? state.level });
const heading = (title, ...facts) => [
  html("h2", { dir: "auto" }, title),
  html("p", { class: "quiet" }, facts.filter(Boolean).join(" · ")),
];
const groupNameOf = text => level().names[level().ofCell[held.cells[text]]];

function textItem(text, ...facts) {
  return html(
    "button",
    { class: "item", onclick: () => visit({ text }) },
    html("span", { class: "clamp", dir: "auto" }, marked(held.texts[text], true)),
    quiet([idOf(text), ...facts].filter(Boolean).join(" · ")),
  );
}

function groupList(counts, step) {
  const { names, terms, typical } = level();
  const most = greatest(counts);
  const order = range(names.length)
    .filter(group => counts[group] > 0)
    .sort((a, b) => counts[b] - counts[a]);
  return paged(
    "groups",
    order,
    group => {
      const example = held?.texts[textsOfRows(typical[group])[0]] ?? terms[group].join(", ");
      const point = () => hoverOver(outline(group));
      return html(
        "button",
        {
          class: "item",
          onclick: () => visit({ group }),
          onpointerenter: point,
          onfocus: point,
          onpointerleave: hideTip,
        },
        line(
          swatch(colourOf(level(), group)),
          html("b", {}, names[group]),
          bar(counts[group] / most),
          quiet(number(counts[group])),
        ),
        !state.found && html("span", { class: "clamp quiet example", dir: "auto" }, example.slice(0, 200)),
      );
    },
    step,
  );
}

function overview() {
  const count = level().sizes.filter(Boolean).length;
  const title = counted(count, NOUNS[state.level]);
  return [
    heading(title, `Largest first, each with ${held ? "a typical text" : "its terms"}`),
    holdings() !== "" && note(holdings()),
    groupList(level().sizes, 150),
  ];
}

function results() {
  const { query, texts, cells: counts } = state.found;
  const lit = counted(counts.filter(Boolean).length, "cell");
  return [
    heading(`“${query}”`, held ? `${counted(texts.length, "text")} in ${lit}` : `Among the terms of ${lit}`),
    holdings() !== "" && note(`${holdings()} Search sees only what the page holds.`),
    !sum(counts) && !texts.length && note("Nothing matches. Try fewer or shorter words."),
    groupList(totalsByGroup(level(), counts), 6),
    section(
      "Texts",
      texts,
      paged("texts", texts, text => textItem(text, groupNameOf(text))),
    ),
  ];
}

function termChips(terms) {
  const chip = term => html("button", { dir: "auto", onclick: () => searchFor(term) }, term);
  return section("Distinguishing terms", terms, html("div", { class: "chips" }, terms.map(chip)));
}

/** What the input's other columns hold in some cells: the label, the first few, and the one on the map. */
function columnSummaries(some) {
  const total = sum(some.map(cell => cells.hits[cell]));
  return data.columns
    .filter((_, at) => at < 3 || at === state.colour)
    .map(column => {
      if (column.kind !== "category") {
        const mean = meanOf(column, some);
        return (
          mean !== null && [
            html("h3", {}, `Mean ${column.name}`),
            html("p", {}, formatted(mean, column.kind)),
          ]
        );
      }
      const commonest = [...valueCounts(column, some)].sort((a, b) => b[1] - a[1]).slice(0, 4);
      const share = ([value, count]) =>
        html("li", {}, line(null, column.names[value], bar(count / total), quiet(percent(count / total))));
      return section(column.name, commonest, html("ul", { class: "shares" }, commonest.map(share)));
    });
}

function textList(some) {
  const texts = textsIn(some).filter(text => state.found?.found.has(text) ?? true);
  const title = state.found
    ? `Texts with “${state.found.query}”`
    : sampled
      ? "A sample of the texts"
      : "All texts";
  return section(
    `${title} (${number(texts.length)})`,
    texts,
    paged("texts", texts, text => textItem(text)),
  );
}

/** The groups of the next finer level that lie in a group. */
function finerGroups(group) {
  const keys = Object.keys(levels);
  const key = keys[keys.indexOf(state.level) + 1];
  if (!key) return null;
  const { names, sizes } = levels[key];
  const counts = totalsByGroup(
    levels[key],
    cells.hits.map((hits, cell) => hits * (level().ofCell[cell] === group)),
  );
  const inside = range(names.length).filter(part => 2 * counts[part] > sizes[part]);
  const item = part =>
    html(
      "button",
      { class: "item", onclick: () => update({ level: key, trail: [...state.trail, { group: part }] }) },
      line(null, names[part], bar(counts[part] / level().sizes[group]), quiet(number(sizes[part]))),
    );
  return inside.length > 1 && section("Divides into", inside, paged("groups parts", inside, item, 10));
}

function groupDetails(group) {
  const { names, sizes, terms, typical } = level();
  const [some, examples] = [cellsOf(group), state.found ? [] : textsOfRows(typical[group])];
  const share = `${percent(sizes[group] / data.counts.ok)} of the map`;
  return [
    heading(names[group], counted(sizes[group], "text"), share, `${NOUNS[state.level]} ${group}`),
    termChips(terms[group]),
    finerGroups(group),
    section(
      "Typical texts",
      examples,
      paged("texts", examples, text => textItem(text)),
    ),
    columnSummaries(some),
    textList(some),
  ];
}

function cellDetails(cell) {
  const title =
    cells.terms[cell].slice(0, 3).join(", ") || (cells.hits[cell] ? `Cell ${cell}` : "An empty cell");
  return [
    heading(title, counted(cells.hits[cell], "text"), `cell ${cell}`),
    termChips(cells.terms[cell]),
    columnSummaries([cell]),
    textList([cell]),
  ];
}

function textDetails(text) {
  const placed = held.cells[text] >= 0;
  const entries = range(held.starts[text + 1] - held.starts[text]).map(rank => held.starts[text] + rank);
  const here = entries.filter(at => textOfRow.has(held.neighbours[at]));
  const absent = entries.filter(at => !here.includes(at)).map(at => held.neighbours[at]);
  const neighbour = at => {
    const other = textOfRow.get(held.neighbours[at]);
    return textItem(other, `${held.scores[at]}% alike`, groupNameOf(other));
  };
  const values = held.values.map(([name, values]) => values[text] && `${name}: ${values[text]}`);
  return [
    heading(`Text, ${idOf(text)}`, placed ? `fit ${held.fits[text]}%` : "not on the map", ...values),
    html("p", { class: "whole-text", dir: "auto" }, marked(held.texts[text])),
    html("h3", {}, "Closest neighbours"),
    paged("texts", here, neighbour),
    !entries.length && note("No other text shares a term with this one."),
    absent.length > 0 && note(`Close too, but not in this page's sample: rows ${absent.join(", ")}.`),
  ];
}

function drawPanel() {
  const { text, cell, group } = opened();
  const around = place();
  const trail = html(
    "div",
    { class: "trail" },
    link("← Back", goBack),
    group === undefined &&
      around.group !== undefined &&
      link(`In ${NOUNS[state.level]} “${level().names[around.group]}”`, () => visit({ group: around.group })),
  );
  let body;
  if (text !== undefined) body = [trail, textDetails(text)];
  else if (cell !== undefined) body = [trail, cellDetails(cell)];
  else if (group !== undefined) body = [trail, groupDetails(group)];
  else body = state.found ? results() : overview();
  fill(byId("panel"), body);
}
