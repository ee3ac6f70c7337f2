// The pointer, the fingers and the keys on the map.

const DRAG = 5; // pixels; a shorter move is a click
const SETTLE = 160; // milliseconds without a move, after which the address and the list follow the camera
const LONG_STEP = 8; // cells, for an arrow key with Shift
const ZOOMS = { "+": 1.5, "=": 1.5, "-": 1 / 1.5, 0: 0 };
const SIDES = { ArrowRight: [0], ArrowLeft: [3], ArrowDown: [1, 2], ArrowUp: [5, 4] };

const pointers = new Map();
let travelled = 0;
let cursor; // the cell that the arrow keys are on
let settling;

/** Move the camera at the reader's wish. */
function steer(view) {
  look(view);
  state.at = camera.zoom === 1 && !state.open ? "" : viewText(camera);
  clearTimeout(settling);
  settling = setTimeout(async () => {
    remember();
    if (!state.open && !found && !state.view) await drawPanel();
    settling = undefined;
  }, SETTLE);
}

/** Zoom, keeping a point of the screen still. */
function zoomBy(factor, point = [frame.width / 2, frame.height / 2]) {
  const [x, y] = toMap(point);
  const { zoom } = overMap({ zoom: camera.zoom * factor });
  const shrink = camera.zoom / zoom;
  steer({ x: x + (camera.x - x) * shrink, y: y + (camera.y - y) * shrink, zoom });
}

/** The buttons and keys zoom on the cursor, or on what is open, and else on the middle. */
function zoomStep(key, cell = opened.cell) {
  hideTip();
  const region = regionLevels.includes(opened.level) && cellsOf(levels[opened.level], opened.group).length;
  const point = cell !== undefined ? centreOf(cell) : region && anchorOf(levels[opened.level], opened.group);
  const [x, y] = point && (cell === cursor || inSight(point)) ? point : [camera.x, camera.y];
  steer({ x, y, zoom: camera.zoom * ZOOMS[key] });
}

function pointOf(event) {
  const { left, top } = board.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

/** What a click on a cell opens: its region; inside the open one, the next finer; at last, the cell. */
function targetAt(cell) {
  if (cell === undefined) return null;
  const { level: open, group } = openRegion();
  const isInside = open && levels[open].ofCell[cell] === group;
  let level = shownLevel();
  if (isInside)
    level = opened.cell !== undefined || state.level || opened.parts.length < 2 ? "cell" : finerThan(open);
  if (isCloseUp()) level = "cell";
  return { level, group: levels[level].ofCell[cell] };
}

/** What a click here opens: the name under the pointer, or else by the cell. */
function targetOf(event) {
  const [level, group] = event.target.closest("[data-open]")?.dataset.open.split(":") ?? [];
  return level ? { level, group: Number(group) } : targetAt(cellAt(toMap(pointOf(event))));
}

board.addEventListener("pointerdown", event => {
  if (event.button) return;
  if (!pointers.size) travelled = 0;
  pointers.set(event.pointerId, pointOf(event));
});

board.addEventListener("pointermove", event => {
  if (!drawn) return;
  hideTip();
  if (!pointers.has(event.pointerId)) {
    const [cell, target] = [cellAt(toMap(pointOf(event))), targetOf(event)];
    if (cell !== undefined) showTip(cell);
    return trace("hover", target?.level, target?.group);
  }
  const [from, to] = [pointers.get(event.pointerId), pointOf(event)];
  const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
  const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
  pointers.set(event.pointerId, to);
  travelled += apart(from, to);
  if (travelled <= DRAG) return;
  board.setPointerCapture(event.pointerId);
  if (other) return zoomBy(apart(to, other) / Math.max(apart(from, other), 1), other);
  steer({ ...camera, x: camera.x - (to[0] - from[0]) / scale(), y: camera.y - (to[1] - from[1]) / scale() });
});

for (const end of ["pointerup", "pointercancel"])
  addEventListener(end, event => pointers.delete(event.pointerId));
board.addEventListener("pointerleave", hideTip);
board.addEventListener("blur", hideTip);

board.addEventListener("click", async event => {
  if (travelled > DRAG) return;
  const target = targetOf(event);
  hideTip();
  await go(target ? opening(target.level, target.group) : { open: "", at: "" });
  if (target) byId("panel").querySelector("h2").scrollIntoView({ block: "nearest" }); // it may lie below the map
});

board.addEventListener(
  "wheel",
  event => {
    if (camera.zoom === 1 && event.deltaY > 0) return; // nothing to zoom out of, so let the page scroll
    event.preventDefault();
    hideTip();
    const turn = clamp(event.deltaY * (event.deltaMode || event.ctrlKey ? 10 : 1), -150, 150);
    zoomBy(Math.exp(-turn / 400), pointOf(event));
  },
  { passive: false },
);

function moveCursor(sides) {
  // Of the two cells above or below, the one whose number is next keeps to the column.
  const next = sides.map(side => grid.beyond[6 * cursor + side]).filter(cell => cell >= 0);
  cursor = next.find(cell => Math.abs(cell - cursor) === 1) ?? next[0] ?? cursor;
}

board.addEventListener("keydown", event => {
  const isEnter = event.key === "Enter" || event.key === " ";
  const isOurs = event.key in SIDES || event.key in ZOOMS || isEnter;
  if (!isOurs || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  const hadCursor = cursor !== undefined && inSight(centreOf(cursor));
  if (!hadCursor) cursor = cellAt([camera.x, camera.y]) ?? 0;
  if (isEnter) {
    const { level, group } = targetAt(cursor);
    hideTip();
    return go(opening(level, group));
  }
  if (event.key in ZOOMS) {
    zoomStep(event.key, hadCursor ? cursor : undefined);
    if (!hadCursor) return (cursor = undefined);
  } else {
    for (let step = event.shiftKey ? LONG_STEP : 1; step--;) moveCursor(SIDES[event.key]);
    steer(revealing(centreOf(cursor)));
  }
  showTip(cursor);
  trace("hover", "cell", cursor);
  byId("spoken").textContent = cellFacts(cursor).join(". ");
});

for (const [id, key] of Object.entries({ "zoom-in": "+", "zoom-out": "-", "zoom-fit": "0" })) {
  byId(id).addEventListener("click", () => zoomStep(key));
}
