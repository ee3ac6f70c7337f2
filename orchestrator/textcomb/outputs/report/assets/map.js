// The map: its hexagons, borders and tooltip, and the camera that looks at it.

const board = byId("map");
const frame = board.parentElement;
const camera = { zoom: 1, x: grid.size[0] / 2, y: grid.size[1] / 2 }; // x, y: the point in the middle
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
  const room = [frame.clientWidth - 2 * PADDING, frame.clientHeight - 2 * PADDING];
  return clamp(Math.min(room[0] / grid.size[0], room[1] / grid.size[1]), 1, 300) * camera.zoom;
}

function toScreen([x, y], pixels = scale()) {
  return [(x - camera.x) * pixels + frame.clientWidth / 2, (y - camera.y) * pixels + frame.clientHeight / 2];
}

const inSight = ([x, y]) => x >= 0 && y >= 0 && x <= frame.clientWidth && y <= frame.clientHeight;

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
  camera.x = within(camera.x, grid.size[0], frame.clientWidth);
  camera.y = within(camera.y, grid.size[1], frame.clientHeight);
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

function zoomBy(factor, [x, y] = [frame.clientWidth / 2, frame.clientHeight / 2]) {
  const before = scale();
  camera.zoom = clamp(camera.zoom * factor, 1, Math.max(2, grid.size[0] / 3, grid.size[1] / 3));
  const shift = 1 / before - 1 / scale();
  camera.x += (x - frame.clientWidth / 2) * shift;
  camera.y += (y - frame.clientHeight / 2) * shift;
  aim();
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
  tip.style.left = `${clamp(x - tip.offsetWidth / 2, 0, frame.clientWidth - tip.offsetWidth)}px`;
  tip.style.top = `${y > tip.offsetHeight + clear ? y - tip.offsetHeight - clear : y + clear}px`;
  hoverOver(hexagon(cell));
}

function hideTip() {
  byId("tip").hidden = true;
  hoverOver("");
}
