// The ways to colour the map. Each gives { fills, legend }, and may give `regions` to border and name in place
// of the level's, `tell(cell)` for the tooltip, `shaded` if its fills are a scale, and `lit` cells, which are
// drawn as spots where they would be too small to see.

const WHITE = "#ffffff";
const BLANK = "#eff1f4";
const DESCRIBED = "#ffe9a0"; // a cell that a search finds by its terms alone
const RAMP = ["#f7fbdc", "#c7e9b4", "#7fcdbb", "#41b6c4", "#1d91c0", "#225ea8"]; // ColorBrewer's YlGnBu
const GLOW = ["#fec44f", "#fe9929", "#cc4c02"]; // from its YlOrBr
// One for each of a column's values (KEYED_VALUES in report/columns.py). The first few differ even when pale.
const VALUE_COLOURS = [
  ...["#77aadd", "#ee8866", "#eedd88", "#44bb99", "#ffaabb", "#b9a0e0", "#bbcc33"],
  ...["#4477aa", "#cc6677", "#3d9950", "#b08a2e", "#aa4499", "#2aa6c4", "#c4500f"],
  ...["#6a5acd", "#8c8c8c", "#8a5a44", "#ffd21f", "#177e78", "#ade4ff"],
];
const LIGHT_COLOURS = 7;

function mix(from, to, share) {
  const [a, b] = [parseInt(from.slice(1), 16), parseInt(to.slice(1), 16)];
  const channel = shift =>
    Math.round(((a >> shift) & 255) * (1 - share) + ((b >> shift) & 255) * share) << shift;
  return `#${(0x1000000 + channel(16) + channel(8) + channel(0)).toString(16).slice(1)}`;
}

function shade(share, stops = RAMP) {
  const along = clamp(share, 0, 1) * (stops.length - 1);
  const step = Math.min(Math.floor(along), stops.length - 2);
  return mix(stops[step], stops[step + 1], along - step);
}

const loosened = hue => mix(hue, data.loose.grey, data.loose.share);

/** A fine group has the hue of its cluster, so that the map keeps its look as it opens. */
function colourOf(level, group) {
  const { colours, loose, parents } = levels[level];
  if (isIgnored(level, group)) return BLANK;
  const hue = data.palette[colours ? colours[group] : levels.cluster.colours[parents[group]]];
  return loose[group] ? loosened(hue) : hue;
}

const countedIn = cell => (!isIgnored("cell", cell) && levels.cell.sizes[cell]) || null;
const legendKey = (colour, ...words) => html("span", { class: "key" }, swatch(colour), words);

/** Shades for a number in each cell (null: none). The ends skip the extremes, which would flatten the rest. */
function scaled(values, caption, format, { from, stops = RAMP } = {}) {
  const sorted = Float64Array.from(values.filter(value => value !== null)).sort();
  const tell = cell => values[cell] !== null && `${caption}: ${format(values[cell])}`;
  if (!sorted.length)
    return { shaded: true, fills: values.map(() => BLANK), legend: `${caption}: none`, tell };
  const skipped = Math.floor(sorted.length / 50);
  const low = from ?? sorted[skipped];
  const high = sorted.at(-1 - skipped) > low && from !== 0 ? sorted.at(-1 - skipped) : sorted.at(-1);
  const ramp = html("span", { class: "ramp", style: { background: `linear-gradient(90deg, ${stops})` } });
  const ends = [
    (sorted[0] < low ? "≤ " : "") + format(low),
    (sorted.at(-1) > high ? "≥ " : "") + format(high),
  ];
  const fillOf = value =>
    value === null ? BLANK : shade(high > low ? (value - low) / (high - low) : 0.5, stops);
  return {
    shaded: true,
    fills: values.map(fillOf),
    legend: [
      html("span", { class: "scale" }, html("span", {}, ends[0]), ramp, html("span", {}, ends[1])),
      isolated(caption),
    ],
    tell,
  };
}

function byGroup(level) {
  const { ofCell, loose, used, sizes } = levels[level];
  const hues = range(sizes.length).map(group => colourOf(level, group));
  return {
    fills: allCells.map(cell =>
      isIgnored("cell", cell) ? BLANK : mix(WHITE, hues[ofCell[cell]], grid.strengths[cell] / 100),
    ),
    legend: [
      html("span", {}, "Each hexagon holds similar texts; paler ones hold fewer."),
      levels.cluster.ignored.some(Boolean) && legendKey(BLANK, "Ignored"),
      used.some(group => loose[group]) && legendKey(loosened(data.palette[0]), html("i", {}, "Loosely held")),
    ],
  };
}

function byMatches() {
  const counts = allCells.map(cell => found.counts.cell[cell] || null);
  const caption = source.sampled ? "Matches among the cell's sampled texts" : "Matches in the cell";
  const shades = scaled(counts, caption, number, { from: 1, stops: GLOW });
  const only = [...found.described].filter(cell => !counts[cell]);
  const colour = found.total ? DESCRIBED : GLOW[1];
  for (const cell of only) shades.fills[cell] = colour;
  return {
    ...shades,
    legend: [found.total > 0 && shades.legend, only.length > 0 && legendKey(colour, "Among its terms")],
  };
}

function byMean(column) {
  const { counts, means } = column.means.cell;
  const known = allCells.filter(cell => counts[cell]).map(cell => means[cell]);
  column.hourly = known.every(mean => Math.abs(mean - known[0]) < 3 * 86400e3);
  const values = allCells.map(cell => (counts[cell] ? means[cell] : null));
  return scaled(values, `Mean ${column.name}`, value => formatted(value, column));
}

function byShare(column, value) {
  // On a page for sharing, a cell without a count may still have a few such rows.
  const shares = allCells.map(cell => (countedIn(cell) && !data.shared ? 0 : null));
  for (const [cell, count] of listed(column.values.cells, value)) shares[cell] = count / countedIn(cell);
  return scaled(shares, "Share of the cell's texts", percent, { from: 0 });
}

function byCommonest(column) {
  const { names, commonest, regions } = column.values;
  const isDark = !regions && names.length > LIGHT_COLOURS;
  const best = allCells.map(cell => listed(commonest.cell, cell)[0]);
  const lead = cell => best[cell][1] / levels.cell.sizes[cell];
  const hue = value => {
    if (value >= names.length) return data.loose.grey;
    return regions ? data.palette[regions.colours[value]] : VALUE_COLOURS[value];
  };
  const choice = (name, value) => link({ value: name }, { class: "key" }, swatch(hue(value)), isolated(name));
  if (regions && !regions.sizes) {
    Object.assign(regions, { names, sizes: names.map((_, value) => cellsOf(regions, value).length) });
  }
  return {
    // Many colours cannot also be told apart by how pale they are.
    fills: allCells.map(cell => {
      const palest = isDark ? 0.8 : 0.3;
      return best[cell] ? mix(WHITE, hue(best[cell][0]), palest + (1 - palest) * lead(cell)) : BLANK;
    }),
    regions,
    shaded: isDark,
    legend: regions
      ? html("span", {}, "Each cell's commonest value, named on the map. Colours only tell neighbours apart.")
      : [names.map(choice), html("span", {}, "Each cell's commonest value; paler where mixed.")],
    tell: cell =>
      best[cell] && `${column.name}: ${valueName(column, best[cell][0])} (${percent(lead(cell))})`,
  };
}

function byColumn(column) {
  const { names = [], totals, cells, distinct } = column.values ?? {};
  const choices = names.slice(0, (cells?.starts.length ?? 1) - 1);
  const value = choices.indexOf(state.value);
  const usual = column.means && column.kind !== "category" ? byMean : byCommonest;
  const colouring = value < 0 ? usual(column) : byShare(column, value);
  const menu = html(
    "select",
    { id: "value", "aria-label": "One value", onchange: ({ target }) => go({ value: target.value }) },
    html("option", { value: "" }, usual === byMean ? "The mean" : "All values"),
    choices.map((name, at) => html("option", { value: name }, `${name} (${number(totals[at])})`)),
    distinct > choices.length &&
      html("option", { disabled: "" }, `and ${counted(distinct - choices.length, "rarer value")}`),
  );
  menu.selectedIndex = value + 1;
  const notes = [column.note, data.shared && "A figure for fewer than 5 texts is left out."];
  const caveats = notes.filter(Boolean).map(text => html("span", { class: "caveat" }, text));
  return { ...colouring, legend: [choices.length > 0 && menu, colouring.legend, caveats] };
}

function chosenColouring() {
  if (state.colour === "density") {
    return scaled(allCells.map(countedIn), "Texts in the cell", number);
  }
  if (state.colour === "distance")
    return scaled([...grid.distances], "Distance to neighbouring cells", formatted);
  if (column?.means || column?.values) return byColumn(column);
  if (!state.colour) return null;
  return {
    fills: allCells.map(() => BLANK),
    legend: column?.note ?? "This column has ids or free text, so nothing to colour by.",
  };
}

/** A search lights its cells; under another colouring it leaves only them their colours. */
function colouring(level) {
  const chosen = chosenColouring();
  if (!found) return chosen ?? byGroup(level);
  const isLit = cell => found.counts.cell[cell] > 0 || found.described.has(cell);
  const lit = allCells.filter(isLit).sort((a, b) => found.counts.cell[a] - found.counts.cell[b]);
  if (!chosen) return { ...byMatches(), lit };
  const fills = chosen.fills.map((colour, cell) => (isLit(cell) ? colour : BLANK));
  return { ...chosen, fills, lit, legend: [chosen.legend, legendKey(BLANK, "No match")] };
}
