// The hexagons' geometry, the camera that looks at them, and the level of detail that it shows.
// Map units: neighbouring cells are 1 apart.

const board = byId("map");
const LINE_HEIGHT = Math.sqrt(3) / 2;
const angleOf = side => (side * Math.PI) / 3;
const CORNERS = range(7).map(at =>
  [Math.cos, Math.sin].map(along => along(angleOf(at - 0.5)) / Math.sqrt(3)),
);
const CORNER_DISTANCE = 0.58; // from the centre of a cell, rounded up
const PADDING = 8; // pixels around the whole map
const CLOSE = 110; // pixels to a cell, from which each cell shows its own terms
const ROOM_FOR_NAME = 7000; // square pixels
const MOST_AT_FIRST = 120; // clusters; a map of more starts with its broad groups
const ZOOM_STEPS = [1.5, 2.2]; // the least and the most zoom between one level and the next
const FLIGHT = 280; // milliseconds

const camera = { x: 0, y: 0, zoom: 1 }; // x, y: the point in the middle
const frame = { width: 1, height: 1 }; // of the board, in pixels
let flight;

const centreOf = cell => [grid.centres[2 * cell], grid.centres[2 * cell + 1]];
const anchorOf = (regions, group) => [...regions.anchors.subarray(3 * group, 3 * group + 3)];

// A slot numbers a place on the grid: its line times NEXT_LINE, plus its x in half cells.
const NEXT_LINE = 0x10000;
const slotOf = ([x, y]) => Math.round((y - CORNERS[2][1]) / LINE_HEIGHT) * NEXT_LINE + Math.round(2 * x);

/** Gives the grid `beyond`: the cell past each of a cell's six sides, or -1. */
function linkCells() {
  grid.slots = new Map(allCells.map(cell => [slotOf(centreOf(cell)), cell]));
  const steps = [2, NEXT_LINE + 1, NEXT_LINE - 1, -2, -NEXT_LINE - 1, -NEXT_LINE + 1];
  grid.beyond = new Int32Array(6 * allCells.length);
  for (const [slot, cell] of grid.slots) {
    steps.forEach((step, side) => (grid.beyond[6 * cell + side] = grid.slots.get(slot + step) ?? -1));
  }
}

/** The cell at a point of the map, if any. */
function cellAt([x, y]) {
  const middle = slotOf([x, y]);
  const near = [-1, 0, 1].flatMap(down => [-1, 0, 1].map(across => middle + down * NEXT_LINE + across));
  const distance = cell => Math.hypot(centreOf(cell)[0] - x, centreOf(cell)[1] - y);
  const cells = near
    .map(slot => grid.slots.get(slot))
    .filter(cell => cell !== undefined && distance(cell) < CORNER_DISTANCE);
  return cells.sort((a, b) => distance(a) - distance(b))[0];
}

/** Pixels to a map unit. */
function scale(zoom = camera.zoom) {
  const fit = Math.min(
    (frame.width - 2 * PADDING) / grid.size[0],
    (frame.height - 2 * PADDING) / grid.size[1],
  );
  return clamp(fit, 0.5, 300) * zoom;
}

function toScreen([x, y], pixels = scale()) {
  return [(x - camera.x) * pixels + frame.width / 2, (y - camera.y) * pixels + frame.height / 2];
}

const toMap = ([x, y]) => [
  (x - frame.width / 2) / scale() + camera.x,
  (y - frame.height / 2) / scale() + camera.y,
];

function inSight([x, y], view = camera, margin = 0) {
  const pixels = scale(view.zoom);
  return (
    (Math.abs(x - view.x) - margin) * pixels <= frame.width / 2 &&
    (Math.abs(y - view.y) - margin) * pixels <= frame.height / 2
  );
}

/** The nearest view that is over the map. */
function overMap({ x, y, zoom }) {
  zoom = clamp(zoom || 1, 1, Math.max(2, roomyZoom(regionLevels.at(-1)) * 1.5, (2 * CLOSE) / scale(1)));
  const within = (at, size, room) => {
    const margin = Math.min(size / 2, (room / 2 - PADDING) / scale(zoom));
    return clamp(at || 0, margin, size - margin);
  };
  return { x: within(x, grid.size[0], frame.width), y: within(y, grid.size[1], frame.height), zoom };
}

/** The zoom at which most groups of a level have room for their names. */
function roomyZoom(level) {
  const area = (scale(1) ** 2 * LINE_HEIGHT * allCells.length) / levels[level].used.length;
  return Math.sqrt(ROOM_FOR_NAME / area);
}

/** The zoom from which a level shows. One of very many groups opens early, with the largest named. */
function zoomFor(level) {
  const above = coarserThan(level);
  if (!above || (level === "cluster" && levels.cluster.used.length <= MOST_AT_FIRST)) return 1;
  return clamp(roomyZoom(level), ...ZOOM_STEPS.map(step => step * zoomFor(above)));
}

/** The level whose regions are drawn and named. The parts of an open group show at any zoom but the first. */
function shownLevel(zoom = camera.zoom) {
  if (regionLevels.includes(state.level)) return state.level;
  const inside = opened.parts?.length > 1 ? finerThan(opened.level) : opened.parts && opened.level;
  return regionLevels.findLast(level => zoomFor(level) <= zoom * 1.001 || (zoom > 1 && level === inside));
}

/** The view of a group: all of it if that lets its parts be named, and else its middle. */
function viewOf({ level, group, parts }) {
  const centres = cellsOf(levels[level], group).map(centreOf);
  if (!centres.length) return camera;
  const [x, y] = [0, 1].map(axis => {
    const high = greatest(centres.map(centre => centre[axis]));
    const size = greatest(centres.map(centre => high - centre[axis]));
    return { middle: high - size / 2, size: size + 1.5 };
  });
  const fit = (0.94 * Math.min(frame.width / x.size, frame.height / y.size)) / scale(1);
  const hasParts = !state.level && parts.length > 1;
  const isSmall = fit > 8 * camera.zoom;
  const named = hasParts ? finerThan(level) : level;
  const isSeen = (state.level && !isSmall) || zoomFor(named) === 1;
  const zoom = Math.min(
    fit,
    Math.max(camera.zoom, isSeen ? 1 : 1.15 * Math.max(zoomFor(named), roomyZoom(named))),
  );
  const stays = zoom === camera.zoom && centres.every(centre => inSight(centre));
  return stays ? camera : { x: x.middle, y: y.middle, zoom };
}

/** The view that the state asks for. */
function wantedView() {
  const [x, y, zoom] = (state.at ?? "").split(",").map(Number);
  if (zoom) return overMap({ x, y, zoom });
  if (regionLevels.includes(opened.level)) return overMap(viewOf(opened));
  if (opened.cell === undefined) return overMap(opened.text ? camera : { zoom: 1 });
  return overMap(revealing(centreOf(opened.cell)));
}

const revealing = ([x, y]) => (inSight([x, y], camera, -0.5) ? camera : { ...camera, x, y });
const viewText = ({ x, y, zoom }) => [x, y, zoom].map(value => Number(value.toFixed(3))).join(",");

function look(view) {
  cancelAnimationFrame(flight);
  flight = undefined;
  Object.assign(camera, overMap(view));
  showMap();
}

function flyTo(view) {
  const [from, start] = [{ ...camera }, performance.now()];
  if (!drawn || viewText(view) === viewText(from) || matchMedia("(prefers-reduced-motion)").matches)
    return look(view);
  (function step() {
    const share = Math.min((performance.now() - start) / FLIGHT, 1);
    const eased = share * share * (3 - 2 * share);
    const between = (a, b) => a + (b - a) * eased;
    if (share === 1) return look(view);
    // The width in sight changes evenly, so that every point of the map moves in a straight line.
    look({
      x: between(from.x, view.x),
      y: between(from.y, view.y),
      zoom: 1 / between(1 / from.zoom, 1 / view.zoom),
    });
    flight = requestAnimationFrame(step);
  })();
}
