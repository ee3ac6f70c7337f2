// The ways to colour the map. Each gives { fills, legend }, and may give `regions` to border and name,
// `tell(cell)` for the tooltip, and `shaded` if its fills are a scale.

const BLANK = "#eff1f4";
const RAMP = ["#f7fbdc", "#c7e9b4", "#7fcdbb", "#41b6c4", "#1d91c0", "#225ea8"]; // ColorBrewer's YlGnBu
const GLOW = ["#fee391", "#fe9929", "#cc4c02"]; // from its YlOrBr

function mix(from, to, share) {
  const channel = (colour, at) => parseInt(colour.slice(at, at + 2), 16);
  return `rgb(${[1, 3, 5].map(at => Math.round(channel(from, at) * (1 - share) + channel(to, at) * share))})`;
}

function shade(share, stops = RAMP) {
  const along = clamp(share, 0, 1) * (stops.length - 1);
  const step = Math.min(Math.floor(along), stops.length - 2);
  return mix(stops[step], stops[step + 1], along - step);
}

const colourOf = (regions, group) => data.palette[regions.colours[group]];

/** Shades for a number in each cell (null: none). The ends skip the extremes, which would flatten the rest. */
function scaled(values, caption, format, ends, stops = RAMP) {
  const sorted = values.filter(value => value !== null).sort((a, b) => a - b);
  const skipped = Math.floor(sorted.length / 50);
  const [low, high] = ends ?? [sorted[skipped], sorted.at(-1 - skipped)];
  const ramp = html("span", { class: "ramp", style: { background: `linear-gradient(90deg, ${stops})` } });
  return {
    shaded: true,
    fills: values.map(value =>
      value === null ? BLANK : shade(high > low ? (value - low) / (high - low) : 0.5, stops),
    ),
    legend: [format(low), ramp, format(high) + (sorted.at(-1) > high ? "+" : ""), html("span", {}, caption)],
    tell: cell => values[cell] !== null && `${caption}: ${format(values[cell])}`,
  };
}

function byGroup() {
  const hue = cell => colourOf(level(), level().ofCell[cell]);
  return {
    fills: allCells.map(cell => mix("#ffffff", hue(cell), cells.strengths[cell])),
    legend:
      "Each hexagon holds similar texts; paler ones hold fewer. Colours only tell neighbouring regions apart.",
  };
}

function byCategory(column) {
  const choose = value => update({ value });
  const shareOf = (cell, value) => (valueCounts(column, [cell]).get(value) ?? 0) / cells.hits[cell];
  const menu = html(
    "select",
    { id: "value", "aria-label": "One value", onchange: ({ target }) => choose(JSON.parse(target.value)) },
    html("option", { value: null }, "All values"),
    column.names.map((name, value) => html("option", { value }, `${name} (${number(column.totals[value])})`)),
  );
  menu.value = String(state.value);
  if (state.value !== null) {
    const shares = allCells.map(cell => (cells.hits[cell] ? shareOf(cell, state.value) : null));
    const scale = scaled(shares, "Share of the cell's texts", percent, [0, greatest(shares)]);
    return { ...scale, legend: [menu, scale.legend] };
  }
  const few = column.names.length <= data.palette.length;
  const hue = value => (few ? data.palette[value] : colourOf(column, value));
  const has = cell => column.ofCell[cell] < column.names.length;
  const lead = cell => shareOf(cell, column.ofCell[cell]);
  const key = (name, value) => html("button", { onclick: () => choose(value) }, swatch(hue(value)), name);
  return {
    fills: allCells.map(cell =>
      has(cell) ? mix("#ffffff", hue(column.ofCell[cell]), 0.3 + 0.7 * lead(cell)) : BLANK,
    ),
    // Three hues are safe to tell apart with any colour vision. More are also named on the map.
    regions: column.names.length <= 3 ? level() : { ...column, sizes: totalsByGroup(column, cells.hits) },
    legend: [
      menu,
      few && column.names.map(key),
      html("span", {}, "Each cell's commonest value; paler where mixed."),
    ],
    tell: cell =>
      has(cell) && `${column.name}: ${column.names[column.ofCell[cell]]} (${percent(lead(cell))})`,
  };
}

function colouring() {
  const unlessNone = counts => counts.map(count => count || null);
  if (state.found) {
    const ends = [1, Math.max(greatest(state.found.cells), 1)];
    return scaled(unlessNone(state.found.cells), "Matches in the cell", number, ends, GLOW);
  }
  if (state.colour === "cluster") return byGroup();
  if (state.colour === "density") return scaled(unlessNone(cells.hits), "Texts in the cell", number);
  if (state.colour === "distance")
    return scaled(cells.distances, "Distance to neighbouring cells", formatted);
  const column = data.columns[state.colour];
  if (column.kind === "category") return byCategory(column);
  const means = allCells.map(cell => meanOf(column, [cell]));
  return scaled(means, `Mean ${column.name}`, value => formatted(value, column.kind));
}
