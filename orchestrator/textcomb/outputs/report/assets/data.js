// The page's data (report/contents.py, columns.py, samples.py) and the reader's choices.
// A "text" is a position in `held`; a "row" is a row of the input.

const data = JSON.parse(byId("data").textContent);
const { grid, cells, levels, held } = data;
const allCells = range(cells.hits.length);
const textOfRow = new Map(held?.rows.map((row, text) => [row, text]));
const sampled = Boolean(held) && held.rows.length < data.counts.rows;
const NOUNS = { broad: "broad group", cluster: "cluster", fine: "fine group" };

const state = {
  view: "map",
  level: "cluster",
  colour: "cluster", // or "density", "distance", or a position in data.columns
  value: null, // the one value of a category that colours the map
  found: null, // what search() gave
  trail: [], // what was opened, last on top: { group }, { cell } or { text }
};
const level = () => levels[state.level];
const opened = () => state.trail.at(-1) ?? {};

function totalsByGroup(regions, ofCells) {
  const totals = regions.names.map(() => 0);
  for (const cell of allCells) totals[regions.ofCell[cell]] += ofCells[cell];
  return totals;
}
for (const regions of Object.values(levels)) regions.sizes = totalsByGroup(regions, cells.hits);

const textsOfCell = allCells.map(() => []);
held?.cells.forEach((cell, text) => textsOfCell[cell]?.push(text));

const cellsOf = group => allCells.filter(cell => level().ofCell[cell] === group);
const textsOfRows = rows => rows.map(row => textOfRow.get(row)).filter(text => text !== undefined);
const textsIn = some => some.flatMap(cell => textsOfCell[cell]).sort((a, b) => held.fits[b] - held.fits[a]);
const idOf = text => (held.ids?.[text] ? `id ${held.ids[text]}` : `row ${held.rows[text]}`);

/** The cell and the group that the opened thing lies in, where it has them. */
function place() {
  const { text, cell = held?.cells[text], group = level().ofCell[cell] } = opened();
  return { cell: cell >= 0 ? cell : undefined, group };
}

/** How many rows of some cells have each value of a category. */
function valueCounts(column, some) {
  const counts = new Map();
  for (const cell of some) {
    for (let at = column.starts[cell]; at < column.starts[cell + 1]; at++) {
      counts.set(column.values[at], (counts.get(column.values[at]) ?? 0) + column.counts[at]);
    }
  }
  return counts;
}

function meanOf(column, some) {
  const count = sum(some.map(cell => column.counts[cell]));
  return count ? sum(some.map(cell => column.counts[cell] * column.means[cell])) / count : null;
}

function formatted(value, kind) {
  if (kind === "date") return new Date(value * 86400e3).toISOString().slice(0, 10);
  return number(Math.abs(value) < 1000 ? Number(value.toPrecision(3)) : Math.round(value));
}

/** What the page holds of the input, in words. */
function holdings() {
  if (!held) return "The texts were left out of this page, for sharing.";
  return [
    sampled &&
      `This page holds a sample: ${number(held.rows.length)} of the ${number(data.counts.rows)} rows. ` +
        "Sizes and colours count every row.",
    held.longest && `Long texts are cut at ${number(held.longest)} characters.`,
  ]
    .filter(Boolean)
    .join(" ");
}
