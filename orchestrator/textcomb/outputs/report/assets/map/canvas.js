// Draws the map. Cells and borders go on a canvas; outlines and names, which are few, on an SVG above it.

const canvas = byId("cells");
const LIVE_CELLS = 1500; // with more in sight, a gesture moves the last drawing until it pauses
const PAUSE = 70; // milliseconds
const SMALLEST_HEXAGON = 6; // pixels; smaller cells are drawn as boxes, which is several times faster
const SPOT = 4.5; // pixels: the radius of a lit cell that would be too small to see
const MOST_SPOTS = 1500; // more than this many are seen as they are
const STROKE_BATCH = 200; // sides in one path; the time to stroke a path grows faster than its length

let colours; // the current colouring(), and the `level` that it is for
let drawn; // the camera of the last drawing, and how many `cells` it had
let pause;

const cornerOf = (cell, at) => centreOf(cell).map((centre, axis) => (centre + CORNERS[at][axis]).toFixed(3));

/** A path around a group of some regions. */
function outline(regions, group) {
  const sides = cell =>
    range(6)
      .filter(side => regions.ofCell[grid.beyond[6 * cell + side]] !== group)
      .map(side => `M${cornerOf(cell, side)}L${cornerOf(cell, side + 1)}`);
  return cellsOf(regions, group).flatMap(sides).join("");
}

function trace(id, level, group) {
  byId(id).setAttribute("d", level && group !== undefined ? outline(levels[level], group) : "");
}

/** The region that is open, or that holds the open cell or text. */
function openRegion() {
  if (regionLevels.includes(opened.level) || opened.cell === undefined) return opened;
  const level = shownLevel();
  return { level, group: levels[level].ofCell[opened.cell] };
}

function recolour() {
  const level = shownLevel();
  colours = { ...colouring(level), level };
  const { level: around, group } = openRegion();
  if (around && !colours.tell) {
    const { ofCell } = levels[around];
    colours.fills = colours.fills.map((colour, cell) =>
      ofCell[cell] === group ? colour : mix(colour, WHITE, 0.55),
    );
  }
  board.classList.toggle("shaded", Boolean(colours.shaded));
  trace("outline", around, group);
  trace("cursor", "cell", opened.cell);
  const hadFocus = byId("legend").contains(document.activeElement);
  fill(byId("legend"), colours.legend);
  if (hadFocus) byId("value")?.focus();
  for (const button of byId("levels").children) {
    button.ariaPressed = button.value === (regionLevels.includes(state.level) ? level : "");
    button.classList.toggle("shown", button.value === level);
  }
}

/** Bring the board up to date with the camera, at once if that is quick. */
function showMap() {
  clearTimeout(pause);
  board.classList.toggle("whole", camera.zoom === 1);
  if (!drawn || (drawn.cells <= LIVE_CELLS && camera.zoom > drawn.zoom / 2)) return drawMap();
  moveLayer("drawing", drawn);
  moveLayer("backdrop", { x: grid.size[0] / 2, y: grid.size[1] / 2, zoom: 1 });
  byId("backdrop").hidden = false;
  pause = setTimeout(drawMap, PAUSE);
}

/** Shift and scale what was drawn for another view, so that it lines up with the camera. */
function moveLayer(id, view) {
  const [x, y] = toScreen([view.x, view.y]);
  const shift = `translate(${x - frame.width / 2}px, ${y - frame.height / 2}px)`;
  byId(id).style.transform = `${shift} scale(${camera.zoom / view.zoom})`;
}

function drawMap() {
  clearTimeout(pause);
  pause = undefined;
  if (colours?.level !== shownLevel()) recolour();
  const pixels = scale();
  const cells = allCells.filter(cell => inSight(centreOf(cell), camera, 0.6));
  const density = devicePixelRatio;
  [canvas.width, canvas.height] = [Math.round(frame.width * density), Math.round(frame.height * density)];
  const pen = canvas.getContext("2d");
  const [left, top] = toScreen([0, 0]);
  const view = { pen, pixels: pixels * density, left: left * density, top: top * density };
  fillCells(view, cells, pixels < SMALLEST_HEXAGON);
  for (const { regions, width, colour } of borders(pixels)) {
    Object.assign(pen, { lineWidth: width * density, strokeStyle: colour, lineCap: "round" });
    strokeBorders(view, cells, regions.ofCell);
  }
  if (pixels < 2 * SPOT && colours.lit?.length < MOST_SPOTS) drawSpots(view, colours.lit, SPOT * density);
  drawn = { ...camera, cells: cells.length };
  byId("drawing").style.transform = "";
  byId("world").setAttribute("transform", `translate(${left} ${top}) scale(${pixels})`);
  fill(byId("names"), labels(cells, pixels));
  byId("backdrop").hidden = true;
  if (camera.zoom === 1) keepBackdrop();
}

/** The last drawing of the whole map, which fills the edges while a large map is moved. */
function keepBackdrop() {
  const backdrop = Object.assign(byId("backdrop"), { width: canvas.width, height: canvas.height });
  if (canvas.width && canvas.height) backdrop.getContext("2d").drawImage(canvas, 0, 0);
}

function fillCells({ pen, pixels, left, top }, cells, asBoxes) {
  const size = pixels - clamp(pixels / 80, 0, 0.6); // the gap shows as a faint line
  const corners = CORNERS.slice(0, 6).map(corner => corner.map(along => along * size));
  for (const cell of cells) {
    const [x, y] = [grid.centres[2 * cell] * pixels + left, grid.centres[2 * cell + 1] * pixels + top];
    pen.fillStyle = colours.fills[cell];
    if (asBoxes) {
      const [from, down] = [Math.round(x - pixels / 2), Math.round(y - (pixels * LINE_HEIGHT) / 2)];
      pen.fillRect(
        from,
        down,
        Math.round(x + pixels / 2) - from,
        Math.round(y + (pixels * LINE_HEIGHT) / 2) - down,
      );
      continue;
    }
    pen.beginPath();
    for (const corner of corners) pen.lineTo(x + corner[0], y + corner[1]);
    pen.fill();
  }
}

function drawSpots({ pen, pixels, left, top }, cells, radius) {
  for (const cell of cells) {
    pen.fillStyle = colours.fills[cell];
    pen.beginPath();
    pen.arc(centreOf(cell)[0] * pixels + left, centreOf(cell)[1] * pixels + top, radius, 0, 2 * Math.PI);
    pen.fill();
  }
}

/** The borders to draw, thinnest first: the level's own, and stronger ones around its parents. */
function borders(pixels) {
  const above = levels[coarserThan(colours.level)];
  const own = colours.regions ?? levels[colours.level];
  const side = Math.sqrt(allCells.length / own.sizes.length) * pixels; // of the mean region, in pixels
  const isPart = colours.level === "fine" && !colours.regions;
  if (colours.shaded) {
    const faint = side > 25 && { regions: own, width: 1, colour: isPart ? "#17202b28" : "#17202b55" };
    return [faint, isPart && { regions: above, width: 1.25, colour: "#17202b66" }].filter(Boolean);
  }
  const width = clamp(Math.min(pixels / 7, side / 22), 1, 5);
  const thin = side > 12 && { regions: own, width: Math.max(width, side > 60 ? 1.75 : 0), colour: WHITE };
  return [thin, isPart && { regions: above, width: clamp(2 * width, 2.5, 8), colour: WHITE }].filter(Boolean);
}

function strokeBorders({ pen, pixels, left, top }, cells, ofCell) {
  let sides = 0;
  pen.beginPath();
  for (const cell of cells) {
    const [x, y] = [grid.centres[2 * cell] * pixels + left, grid.centres[2 * cell + 1] * pixels + top];
    for (let side = 0; side < 3; side++) {
      const other = grid.beyond[6 * cell + side];
      if (other < 0 || ofCell[other] === ofCell[cell]) continue;
      pen.moveTo(x + CORNERS[side][0] * pixels, y + CORNERS[side][1] * pixels);
      pen.lineTo(x + CORNERS[side + 1][0] * pixels, y + CORNERS[side + 1][1] * pixels);
      if (++sides % STROKE_BATCH) continue;
      pen.stroke();
      pen.beginPath();
    }
  }
  pen.stroke();
}

function cellFacts(cell) {
  const level = shownLevel();
  const group = levels[level].ofCell[cell];
  const terms = termsOf("cell", cell).slice(0, 4).join(", ");
  const finest = regionLevels.at(-1);
  const about = terms || (finest !== level && nameOf(finest, levels[finest].ofCell[cell]));
  return [
    nameOf(level, group),
    counted(levels[level].sizes[group], "text") +
      (level === "fine" ? `, in “${nameOf("cluster", levels.cluster.ofCell[cell])}”` : ""),
    `This cell: ${counted(levels.cell.sizes[cell], "text")}${about ? `, ${about}` : ""}`,
    colours.tell?.(cell),
  ].filter(Boolean);
}

function showTip(cell) {
  const tip = byId("tip");
  const [name, ...rest] = cellFacts(cell);
  const [x, y] = toScreen(centreOf(cell));
  const clear = clamp(scale() * 0.6, 14, 40) + 6;
  const lines = rest.map(fact => html("div", {}, fact));
  fill(tip, html("b", { dir: "auto" }, name), lines).hidden = false;
  tip.style.left = `${clamp(x - tip.offsetWidth / 2, 0, frame.width - tip.offsetWidth)}px`;
  tip.style.top = `${y > tip.offsetHeight + clear ? y - tip.offsetHeight - clear : y + clear}px`;
}

function hideTip() {
  byId("tip").hidden = true;
  trace("hover");
}
