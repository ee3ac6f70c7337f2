// The words on the map. They keep their size as it zooms, so they are chosen and laid out again for each view.

const ruler = document.createElement("canvas").getContext("2d");
const widths = new Map();
const MOST_NAMES = 220;
const BEST_MATCHES = 25; // finer groups that a search names, whatever the zoom
const SMALLEST_TYPE = 11;
const CELL_COLUMNS = 16; // characters in a line of a cell's terms
const LEADING = 1.15;

const isCloseUp = () =>
  !grid.counted && camera.zoom > 1 && scale() >= CLOSE && levels.cell.terms.some(Boolean);

function labels(cells, pixels) {
  const count = cell => {
    const [x, y] = toScreen(centreOf(cell), pixels);
    const look = { class: "cell count", x, y: y + pixels * 0.36, "font-size": clamp(pixels / 8, 10, 28) };
    return svg("text", look, number(levels.cell.sizes[cell]));
  };
  const terms = cell => {
    const words = termsOf("cell", cell).map(term => term.slice(0, CELL_COLUMNS));
    const lines = wrapped(words.slice(0, 3), CELL_COLUMNS);
    const size = clamp(pixels / 9.5, SMALLEST_TYPE, 17);
    return label(toScreen(centreOf(cell), pixels), lines, size, { class: "cell" });
  };
  return [
    isCloseUp() ? cells.map(terms) : regionNames(pixels),
    (isCloseUp() || grid.counted) && cells.map(count),
  ];
}

function label([x, y], lines, size, attributes) {
  const top = y - ((lines.length - 1) * size * LEADING) / 2;
  const span = ({ words, weight }, at) =>
    svg("tspan", { x, y: top + at * size * LEADING, "font-weight": weight }, words);
  return svg("text", { "font-size": size, ...attributes }, lines.map(span));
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

/** The width of a line, for each pixel of type size. */
function widthOf({ words, weight }) {
  const key = weight + words;
  if (!widths.has(key)) {
    ruler.font = `${weight} 100px ${(ruler.family ??= getComputedStyle(board).fontFamily)}`;
    widths.set(key, ruler.measureText(words).width / 100);
  }
  return widths.get(key);
}

/** The regions to name, most wanted first: { regions, level, group }. A column's values have no level. */
function namesWanted() {
  const ranked = (regions, level, groups, weights = regions.sizes) =>
    groups
      .filter(
        group => weights[group] > 0 && cellsOf(regions, group).length && inSight(anchorOf(regions, group)),
      )
      .sort((a, b) => (regions.loose?.[a] ?? 0) - (regions.loose?.[b] ?? 0) || weights[b] - weights[a])
      .map(group => ({ regions, level, group }));
  if (colours.regions) return ranked(colours.regions, undefined, range(colours.regions.sizes.length));

  const { level } = colours;
  const named = (at, groups, weights) => ranked(levels[at], at, groups, weights);
  const isOpen = regionLevels.includes(opened.level);
  const parts = isOpen && level === finerThan(opened.level) ? opened.parts : [];
  const isNamed = isOpen && depthOf(opened.level) >= depthOf(level);
  const first = isNamed ? named(opened.level, [opened.group]) : named(level, parts);
  // A search also names the finer groups that it finds, unless it finds the region around them too.
  const isFound = group => found.groups.some(match => match.level === level && match.group === group);
  const isLone = match => !isFound(levels[level].ofCell[cellsOf(levels[match.level], match.group)[0]]);
  const described = (found?.groups ?? [])
    .slice(0, MOST_NAMES)
    .filter(match => match.level === level || (depthOf(match.level) > depthOf(level) && isLone(match)));
  const matches = described.slice(0, BEST_MATCHES).flatMap(match => named(match.level, [match.group]));
  const rest = named(level, levels[level].used, found ? found.counts[level] : undefined);
  // Among a crowd of small names, those of the regions around them tell the reader where they are.
  const isCrowded = level === "fine" && !found && camera.zoom < roomyZoom(level) * 0.8;
  const others = levels.cluster.used.filter(group => opened.level !== "cluster" || group !== opened.group);
  const around = isCrowded ? named("cluster", others) : [];
  const wanted = [...around, ...first, ...matches, ...(isCrowded && parts.length ? [] : rest)];
  return [...new Map(wanted.map(name => [`${name.level}:${name.group}`, name])).values()];
}

/** Every name that has room gets its first part, in order of want; then each grows where it can. */
function regionNames(pixels) {
  const placed = new Map();
  const areaOf = ({ regions, group }) => cellsOf(regions, group).length * pixels ** 2;

  const isAround = ({ level }) => level && depthOf(level) < depthOf(colours.level);

  /** Place a name with so many parts, moved down by `lift` pixels, unless it would overlap another. */
  function attempt(name, partCount, size, lift) {
    const { regions, level, group } = name;
    const anchor = anchorOf(regions, group);
    const whole = regions.names[group].slice(0, 60);
    const parts = (level ? whole : whole.replaceAll("_", " ")).split(", ").slice(0, partCount);
    const lines = wrapped(parts, Math.max(13, (anchor[2] * pixels) / size / 0.65));
    const wide = (greatest(lines.map(widthOf)) * size) / 2 + 5; // from its middle, with a margin
    const high = (lines.length * size * LEADING) / 2 + 3;
    const centre = toScreen(anchor, pixels);
    const x = clamp(centre[0], wide, frame.width - wide);
    const y = clamp(centre[1] + lift, high, frame.height - high);
    for (const [other, at] of placed) {
      if (Math.abs(at.x - x) < at.wide + wide && Math.abs(at.y - y) < at.high + high && other !== name)
        return false;
    }
    return placed.set(name, { x, y, wide, high, lines, size, lift });
  }

  for (const name of namesWanted().slice(0, 2 * MOST_NAMES)) {
    if (isAround(name)) attempt(name, 2, 17, 0);
    const steps = areaOf(name) > 1200 ? [0, 1, -1, 2, -2] : [0];
    const lifts = steps.map(step => step * clamp(pixels / 2, 6, 14));
    if (placed.size < MOST_NAMES && !placed.has(name))
      lifts.some(lift => attempt(name, 1, SMALLEST_TYPE, lift));
  }
  for (const [name, { lift }] of [...placed].filter(([name]) => !isAround(name))) {
    const area = areaOf(name);
    const size = Math.round(clamp(6 + Math.sqrt(area) / 16, SMALLEST_TYPE, name.level ? 22 : 14));
    const parts = area > 3000 ? 3 : area > 1600 ? 2 : 1;
    const tries = [
      [parts, size],
      [parts, Math.max(size - 3, SMALLEST_TYPE)],
      [parts, SMALLEST_TYPE],
      [Math.min(parts, 2), SMALLEST_TYPE],
    ];
    tries.some(([count, type]) => attempt(name, count, type, lift));
  }
  const open = openRegion();
  return [...placed].map(([{ regions, level, group }, { x, y, lines, size }]) => {
    const isOutside =
      level && open.level && levels[open.level].ofCell[cellsOf(regions, group)[0]] !== open.group;
    const isFaint = isOutside || (level && isIgnored(level, group));
    const look = [isFaint && "faded", regions.loose?.[group] && "loose", !level && "value"]
      .filter(Boolean)
      .join(" ");
    return label([x, y], lines, size, { class: look, "data-open": level && `${level}:${group}` });
  });
}
