// What the page knows of the whole map (report/contents.py). Texts and columns come from sources.js.
// A "level" is broad, cluster, fine or cell, and has numbered groups. A "row" is a row of the input.

const NOUNS = { broad: "broad group", cluster: "cluster", fine: "fine group", cell: "cell" };
const ARRAYS = {
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int32: Int32Array,
  float32: Float32Array,
  float64: Float64Array,
};

/**
 * The tabs, each added by its file: { title, count(), build(), isOffered() }. `build` gives the children of
 * the view, which may hold promises. A view keeps its choices in `state`, through `go` and `link`.
 */
const VIEWS = { map: { title: "Map" } };

let data, grid, levels;
let allCells;
let regionLevels; // the keys of `levels`, coarsest first, without "cell"

/** The inverse of `pack` in report/packing.py. */
async function unpack(json) {
  const { contents, arrays } = JSON.parse(json);
  const packed = atob(arrays);
  const bytes = new Uint8Array(packed.length).map((_, at) => packed.charCodeAt(at));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const buffer = await new Response(stream).arrayBuffer();
  function restored(value) {
    if (value.$) return new ARRAYS[value.$[0]](buffer, value.$[1], value.$[2]);
    for (const key in value)
      if (value[key] && typeof value[key] === "object") value[key] = restored(value[key]);
    return value;
  }
  return restored(contents);
}

function adopt(contents) {
  ({ grid, levels } = data = contents);
  allCells = range(levels.cell.sizes.length);
  regionLevels = Object.keys(levels).slice(0, -1);
  levels.cell.ofCell = allCells;
  for (const level of Object.values(levels)) {
    level.used = range(level.sizes.length).filter(group => level.sizes[group] > 0);
  }
  linkCells();
}

const depthOf = level => Object.keys(levels).indexOf(level);
const finerThan = level => Object.keys(levels)[regionLevels.indexOf(level) + 1];
const coarserThan = level => regionLevels[depthOf(level) - 1];
const termsOf = (level, group) => levels[level].terms[group].split(", ").filter(Boolean);
const sizeOf = ({ level, group }) => levels[level].sizes[group];
const isIgnored = (level, group) => levels[level].ignored[group] > 0;

function nameOf(level, group) {
  if (level !== "cell") return levels[level].names[group];
  return termsOf(level, group).slice(0, 3).join(", ") || `Cell ${group}`;
}

/** The cells of one of some regions: a level's, or those of a column's values. */
function cellsOf(regions, group) {
  regions.cells ??= Map.groupBy(allCells, cell => regions.ofCell[cell]);
  return regions.cells.get(group) ?? [];
}

function parentOf(level, group) {
  const above = coarserThan(level);
  return above && { level: above, group: (levels[level].parents ?? levels[above].ofCell)[group] };
}

/** The groups that a group lies in, coarsest first. */
function ancestorsOf(level, group) {
  const parent = parentOf(level, group);
  return parent ? [...ancestorsOf(parent.level, parent.group), parent] : [];
}

/** The groups of the next finer level that lie in a group. Cells do not count. */
function partsOf(level, group) {
  const { used, parents } = levels[finerThan(level)];
  return parents ? used.filter(part => parents[part] === group) : [];
}

function typicalRows(level, group) {
  const { typical, typicalStarts: starts } = levels[level];
  return typical ? [...typical.subarray(starts[group], starts[group + 1])] : [];
}

/** List `at` of { starts, items, counts }, as [item, count] pairs. */
function listed({ starts, items, counts }, at) {
  const start = starts[at];
  return range(starts[at + 1] - start).map(rank => [items[start + rank], counts[start + rank]]);
}

const valueName = (column, value) => column.values.names[value] ?? "(a rarer value)";

/** A number to three significant digits at least, or a time as its day. */
function formatted(value, { kind, unit = "", hourly = false } = {}) {
  if (kind === "date") {
    const time = new Date(Math.round(value / 60e3) * 60e3).toJSON() ?? "";
    return time.slice(0, hourly ? 16 : 10).replace("T", " ");
  }
  const size = Math.abs(value);
  const digits = size >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 };
  const text =
    size > 0 && (size < 1e-6 || size > 1e18) ? value.toExponential(2) : value.toLocaleString("en", digits);
  return /^\p{Sc}$/u.test(unit) ? unit + text : text + (unit.length > 1 ? " " : "") + unit;
}
