// The words on the map. They keep their size as it zooms, so they are laid out again for each view.

const ruler = document.createElement("canvas").getContext("2d");
const MOST_NAMES = 250;
const LEADING = 1.15;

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
      x: clamp(x, wide, frame.clientWidth - wide),
      y: clamp(y + lift, high, frame.clientHeight - high),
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
