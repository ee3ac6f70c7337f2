// The map: its hexagons and names, zoom and pan, and the pointer and the keys on it.

const board = byId("map");
const camera = { zoom: 1, x: grid.size[0] / 2, y: grid.size[1] / 2 }; // x, y: the point in the middle
const ruler = document.createElement("canvas").getContext("2d");
const MOST_NAMES = 250;
const LEADING = 1.15;
const PADDING = 8; // pixels around the whole map
const CLOSE = 110; // pixels to a cell, from which each cell shows its own terms
let colours; // the current colouring()
let cursor; // the cell that the arrow keys are on

const corner = (cell, at) =>
  grid.centres[cell].map((centre, axis) => (centre + grid.corners[at][axis]).toFixed(3));
const hexagon = cell =>
  cell === undefined
    ? ""
    : `M${range(6)
        .map(at => corner(cell, at))
        .join("L")}Z`;
const hexagons = allCells.map(cell => svg("path", { d: hexagon(cell), "data-cell": cell }));

/** A path along those sides of some cells where `parts(cell, the cell beyond)`. */
function sides(some, parts) {
  const side = (cell, at) => `M${corner(cell, at)}L${corner(cell, at + 1)}`;
  return some
    .flatMap(cell =>
      range(6)
        .filter(at => parts(cell, grid.beyond[cell][at]))
        .map(at => side(cell, at)),
    )
    .join("");
}

const outline = group => sides(cellsOf(group), (_, beyond) => level().ofCell[beyond] !== group);
const hoverOver = path => byId("hover").setAttribute("d", path);

/** Where the opened thing is on the map, if it is. */
function focusPoint() {
  const { cell, group } = place();
  return grid.centres[cell] ?? level().anchors[group];
}

function drawMap(moved) {
  colours = { regions: level(), ...colouring() };
  const { ofCell } = colours.regions;
  const { cell, group } = place();
  const isFaded = at => group !== undefined && !colours.tell && level().ofCell[at] !== group;
  hexagons.forEach((shape, at) => {
    shape.setAttribute("fill", colours.fills[at]);
    shape.classList.toggle("faded", isFaded(at));
  });
  board.classList.toggle("shaded", Boolean(colours.shaded));
  byId("borders").setAttribute(
    "d",
    sides(allCells, (at, beyond) => beyond > at && ofCell[at] !== ofCell[beyond]),
  );
  byId("outline").setAttribute("d", outline(group));
  byId("cursor").setAttribute("d", hexagon(cell));
  cursor = cell ?? cursor;
  hoverOver("");
  fill(byId("legend"), colours.legend);
  if (moved && group !== undefined) reveal(focusPoint());
  aim();
}

/** Pixels to a cell's width. */
function scale() {
  const room = [board.clientWidth - 2 * PADDING, board.clientHeight - 2 * PADDING];
  return clamp(Math.min(room[0] / grid.size[0], room[1] / grid.size[1]), 1, 300) * camera.zoom;
}

function toScreen([x, y], pixels = scale()) {
  return [(x - camera.x) * pixels + board.clientWidth / 2, (y - camera.y) * pixels + board.clientHeight / 2];
}

const inSight = ([x, y]) => x >= 0 && y >= 0 && x <= board.clientWidth && y <= board.clientHeight;

function reveal(point) {
  if (!inSight(toScreen(point))) [camera.x, camera.y] = point;
}

/** Apply the camera, kept over the map. */
function aim() {
  const pixels = scale();
  const within = (at, size, room) => {
    const margin = Math.min(size / 2, (room / 2 - PADDING) / pixels);
    return clamp(at, margin, size - margin);
  };
  camera.x = within(camera.x, grid.size[0], board.clientWidth);
  camera.y = within(camera.y, grid.size[1], board.clientHeight);
  byId("world").setAttribute("transform", `translate(${toScreen([0, 0])}) scale(${pixels})`);
  board.style.setProperty("--border", clamp(pixels / 7, 1.5, 6));
  board.classList.toggle("whole", camera.zoom === 1);
  const close = !grid.counted && camera.zoom > 1 && pixels >= CLOSE;
  fill(
    byId("names"),
    close ? cellNames(pixels) : regionNames(pixels),
    (close || grid.counted) && hitCounts(pixels),
  );
}

function zoomBy(factor, [x, y] = [board.clientWidth / 2, board.clientHeight / 2]) {
  const before = scale();
  camera.zoom = clamp(camera.zoom * factor, 1, Math.max(2, grid.size[0] / 3, grid.size[1] / 3));
  const shift = 1 / before - 1 / scale();
  camera.x += (x - board.clientWidth / 2) * shift;
  camera.y += (y - board.clientHeight / 2) * shift;
  aim();
}

const cellsInSight = pixels => allCells.filter(cell => inSight(toScreen(grid.centres[cell], pixels)));

function cellNames(pixels) {
  const size = clamp(pixels / 9.5, 11, 17);
  return cellsInSight(pixels).map(cell => {
    const lines = wrapped(
      cells.terms[cell].slice(0, 3).map(term => term.slice(0, 16)),
      16,
    );
    return label(toScreen(grid.centres[cell], pixels), lines, size, { class: "cell" });
  });
}

function label([x, y], lines, size, attributes) {
  const top = y - ((lines.length - 1) * size * LEADING) / 2;
  const span = ({ words, weight }, at) =>
    svg("tspan", { x, y: top + at * size * LEADING, "font-weight": weight }, words);
  return svg("text", { "font-size": size, ...attributes }, lines.map(span));
}

function hitCounts(pixels) {
  return cellsInSight(pixels).map(cell => {
    const [x, y] = toScreen(grid.centres[cell], pixels);
    const size = clamp(pixels / 8, 10, 28);
    return svg(
      "text",
      { class: "cell count", x, y: y + pixels * 0.36, "font-size": size },
      number(cells.hits[cell]),
    );
  });
}

/** The parts of a name as lines of about `columns` characters. The first part is the strong one. */
function wrapped(parts, columns) {
  return parts.flatMap((part, index) => {
    const lines = [];
    for (const word of part.split(" ")) {
      if (lines.length && lines.at(-1).length + word.length < columns) lines[lines.length - 1] += ` ${word}`;
      else lines.push(word);
    }
    return lines.map(words => ({ words, weight: index ? 400 : 600 }));
  });
}

/** Every name that has room gets its first part, largest region first; then each grows where it can. */
function regionNames(pixels) {
  const { names, anchors, sizes } = colours.regions;
  const family = getComputedStyle(board).fontFamily;
  const own = colours.regions === level();
  const chosen = own ? place().group : undefined;
  const weights = own && state.found ? totalsByGroup(level(), state.found.cells) : sizes;
  const order = range(names.length)
    .filter(group => weights[group] > 0 && inSight(toScreen(anchors[group], pixels)))
    .sort((a, b) => (b === chosen) - (a === chosen) || weights[b] - weights[a])
    .slice(0, MOST_NAMES);
  const placed = new Map();
  const areas = totalsByGroup(
    colours.regions,
    allCells.map(() => pixels ** 2),
  );

  function attempt(group, partCount, size, lift = 0) {
    const parts = names[group]
      .slice(0, 60)
      .replaceAll("_", own ? "_" : " ")
      .split(", ")
      .slice(0, partCount);
    const lines = wrapped(parts, Math.max(13, (anchors[group][2] * pixels) / size / 0.65));
    const widths = lines.map(({ words, weight }) => {
      ruler.font = `${weight} ${size}px ${family}`;
      return ruler.measureText(words).width;
    });
    const [wide, high] = [greatest(widths) / 2 + 3, (lines.length * size * LEADING) / 2 + 1];
    const [x, y] = toScreen(anchors[group], pixels);
    const box = {
      x: clamp(x, wide, board.clientWidth - wide),
      y: clamp(y + lift, high, board.clientHeight - high),
    };
    for (const [other, at] of placed) {
      const covers = Math.abs(at.x - box.x) < at.wide + wide && Math.abs(at.y - box.y) < at.high + high;
      if (covers && other !== group) return false;
    }
    return placed.set(group, { ...box, wide, high, lines, size, lift });
  }

  for (const group of order)
    [0, 1, -1, 2, -2].map(step => step * clamp(pixels / 2, 6, 14)).some(lift => attempt(group, 1, 11, lift));
  for (const group of [...placed.keys()]) {
    const size = Math.round(clamp(6 + Math.sqrt(areas[group]) / 16, 11, own ? 22 : 14));
    const parts = areas[group] > 3000 ? 3 : areas[group] > 1600 ? 2 : 1;
    const { lift } = placed.get(group);
    attempt(group, parts, size, lift) ||
      attempt(group, parts, 11, lift) ||
      attempt(group, Math.min(parts, 2), 11, lift);
  }
  return [...placed].map(([group, { x, y, lines, size }]) => {
    const look = { class: chosen !== undefined && group !== chosen ? "faded" : "" };
    return label([x, y], lines, size, own ? { ...look, "data-group": group } : { "pointer-events": "none" });
  });
}

function cellFacts(cell) {
  const terms = cells.terms[cell].slice(0, 4).join(", ");
  return [
    level().names[level().ofCell[cell]],
    counted(cells.hits[cell], "text") + (terms && `: ${terms}`),
  ].concat(colours.tell?.(cell) || []);
}

function showTip(cell) {
  const tip = byId("tip");
  const [name, ...facts] = cellFacts(cell);
  const [x, y] = toScreen(grid.centres[cell]);
  const clear = Math.min(scale() * 0.6, 40) + 6;
  fill(
    tip,
    html("b", {}, name),
    facts.map(fact => html("div", {}, fact)),
  ).hidden = false;
  tip.style.left = `${clamp(x - tip.offsetWidth / 2, 0, board.clientWidth - tip.offsetWidth)}px`;
  tip.style.top = `${y > tip.offsetHeight + clear ? y - tip.offsetHeight - clear : y + clear}px`;
  hoverOver(hexagon(cell));
}

function hideTip() {
  byId("tip").hidden = true;
  hoverOver("");
}
