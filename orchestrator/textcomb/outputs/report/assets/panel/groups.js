// Groups in the panel: in a list, and one in full.

const SUMMED_COLUMNS = 3; // shown for a group, beside the one that colours the map

/** A search, in quotes unless it has its own. */
const quoted = query => (/["“”„«»]/.test(query) ? query : `“${query}”`);

function groupItem({ level, group }, count, most, below) {
  const point = () => trace("hover", level, group);
  const name = html(levels[level].loose[group] ? "i" : "b", {}, isolated(marked(nameOf(level, group))));
  return link(
    opening(level, group),
    { class: "item", onpointerenter: point, onfocus: point, onpointerleave: hideTip },
    line(swatch(colourOf(level, group)), name, bar(count / most), quiet(number(count))),
    below && html("span", { class: "clamp quiet example", dir: "auto" }, below),
  );
}

/** Some groups of a level, largest first, each with a typical text. Loosely held fine groups come last. */
function groupList(name, level, groups, step) {
  const { sizes, loose, terms } = levels[level];
  const order = groups.toSorted((a, b) => (level === "fine" && loose[a] - loose[b]) || sizes[b] - sizes[a]);
  const most = greatest(groups.map(group => sizes[group]));
  async function load(start, count) {
    const some = order.slice(start, start + count);
    const rows = some.map(group => typicalRows(level, group)[0]);
    const texts = await source.texts(rows.filter(row => row !== undefined));
    const example = at => texts.find(text => text.row === rows[at])?.text.slice(0, 200) ?? terms[some[at]];
    return some.map((group, at) => groupItem({ level, group }, sizes[group], most, example(at)));
  }
  return pagedFrom(`groups ${name}`, order.length, load, step);
}

function termChips(terms) {
  const chip = term => link({ q: term, open: "", at: "" }, { dir: "auto" }, term);
  return section("Distinguishing terms", terms.length, html("div", { class: "chips" }, terms.map(chip)));
}

function columnSummary(column, { level, group }) {
  const size = levels[level].sizes[group];
  const { counts, means } = column.means?.[level] ?? {};
  const mean = counts?.[group] > 0 && [
    `Mean ${formatted(means[group], column)}`,
    counts[group] < size && quiet(` of ${counted(counts[group], "text")}`),
  ];
  const commonest = column.values ? listed(column.values.commonest[level], group) : [];
  const share = ([value, count]) =>
    barItem(isolated(valueName(column, value)), count / size, percent(count / size));
  return section(column.name, commonest.length + Boolean(mean), [
    mean && html("p", { class: "mean" }, mean),
    html("ul", { class: "shares" }, commonest.map(share)),
  ]);
}

async function columnSummaries(target) {
  const names = new Set([...(column ? [column.name] : []), ...source.columns.slice(0, SUMMED_COLUMNS)]);
  const columns = await Promise.all([...names].map(name => source.column(name)));
  return columns.filter(Boolean).map(described => columnSummary(described, target));
}

/** A region or a cell. */
async function groupDetails({ level, group, parts = [] }) {
  const size = levels[level].sizes[group];
  const typical = found ? [] : await source.texts(typicalRows(level, group));
  const share = isIgnored(level, group) ? "ignored" : `${percent(size / data.counts.ok)} of the map`;
  const unsearched = source.sampled ? "A sample of the texts" : "All texts";
  const title = found ? `Texts with ${quoted(found.query)}` : unsearched;
  return [
    heading(
      nameOf(level, group),
      counted(size, "text"),
      level !== "cell" && share,
      `${NOUNS[level]} ${group}`,
    ),
    actions(),
    levels[level].loose?.[group] > 0 &&
      note("These texts hold together loosely: many are not about these terms."),
    termChips(termsOf(level, group)),
    parts.length > 1 && [
      html("h3", {}, `Divides into ${counted(parts.length, NOUNS[finerThan(level)])}`),
      groupList("parts", finerThan(level), parts, 12),
    ],
    section("Typical texts", typical.length, paged("texts typical", typical, textItem)),
    columnSummaries({ level, group }),
    textList(title, { level, group }),
  ];
}
