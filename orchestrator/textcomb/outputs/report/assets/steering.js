// The pointer, the fingers and the keys on the map.

const DRAG = 5; // pixels; a shorter move is a click
const pointers = new Map();
let travelled = 0;

function pointOf(event) {
  const { left, top } = board.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

/** The cell or the name under the pointer. */
function targetOf(event) {
  const { cell, group } = event.target.closest("[data-cell], [data-group]")?.dataset ?? {};
  return cell ? { cell: Number(cell) } : group ? { group: Number(group) } : null;
}

board.addEventListener("pointerdown", event => {
  if (event.button) return;
  if (!pointers.size) travelled = 0;
  pointers.set(event.pointerId, pointOf(event));
});

board.addEventListener("pointermove", event => {
  hideTip();
  if (!pointers.has(event.pointerId)) {
    const { cell, group } = targetOf(event) ?? {};
    if (cell !== undefined) showTip(cell);
    if (group !== undefined) hoverOver(outline(group));
    return;
  }
  const [from, to] = [pointers.get(event.pointerId), pointOf(event)];
  const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
  const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
  pointers.set(event.pointerId, to);
  travelled += apart(from, to);
  if (travelled <= DRAG) return;
  board.setPointerCapture(event.pointerId);
  if (other) return zoomBy(apart(to, other) / Math.max(apart(from, other), 1), other);
  camera.x -= (to[0] - from[0]) / scale();
  camera.y -= (to[1] - from[1]) / scale();
  aim();
});

for (const end of ["pointerup", "pointercancel"])
  addEventListener(end, event => pointers.delete(event.pointerId));
board.addEventListener("pointerleave", hideTip);
board.addEventListener("blur", hideTip);

board.addEventListener("click", event => {
  if (travelled > DRAG) return;
  const target = targetOf(event);
  update({ trail: target ? [target] : [] });
  if (target) byId("panel").querySelector("h2").scrollIntoView({ block: "nearest" }); // it may lie below the map
});

board.addEventListener(
  "wheel",
  event => {
    if (camera.zoom === 1 && event.deltaY > 0) return; // nothing to zoom out of, so let the page scroll
    event.preventDefault();
    hideTip();
    zoomBy(
      Math.exp(-clamp(event.deltaY * (event.deltaMode || event.ctrlKey ? 10 : 1), -150, 150) / 400),
      pointOf(event),
    );
  },
  { passive: false },
);

const ZOOMS = { "+": 1.5, "=": 1.5, "-": 1 / 1.5, 0: 0 };
const SIDES = { ArrowRight: [0], ArrowLeft: [3], ArrowDown: [1, 2], ArrowUp: [5, 4] };

board.addEventListener("keydown", event => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  cursor ??= cells.hits.indexOf(greatest(cells.hits));
  if (event.key in SIDES) {
    // Of the two cells above or below, the one whose number is next keeps to the column.
    const next = SIDES[event.key].map(side => grid.beyond[cursor][side]).filter(cell => cell >= 0);
    cursor = next.find(cell => Math.abs(cell - cursor) === 1) ?? next[0] ?? cursor;
    reveal(grid.centres[cursor]);
    aim();
    showTip(cursor);
    byId("spoken").textContent = cellFacts(cursor).join(". ");
  } else if (event.key in ZOOMS) {
    zoomStep(event.key);
  } else if (event.key === "Enter" || event.key === " ") {
    update({ trail: [{ cell: cursor }] });
  } else return;
  event.preventDefault();
});

/** The buttons and keys zoom on what is open, and else on the middle. */
function zoomStep(key) {
  hideTip();
  if (focusPoint()) [camera.x, camera.y] = focusPoint();
  zoomBy(ZOOMS[key]);
}

for (const [id, key] of [
  ["zoom-in", "+"],
  ["zoom-out", "-"],
  ["zoom-fit", "0"],
]) {
  byId(id).addEventListener("click", () => zoomStep(key));
}
