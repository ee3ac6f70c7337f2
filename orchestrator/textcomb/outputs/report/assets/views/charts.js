// Small charts as SVG that needs no style sheet, so that it can also be saved as a file.
// A chart shows `points`: { label, height (null: not known), tip, colour }, and for a time also `at`.

const CHART_INK = "#566170";
const CHART_PLAIN = "#7f93a8";
const CHART_FONT = "Segoe UI, Helvetica, Arial, sans-serif";
const SLIDE = { width: 640, height: 360, sharpness: 3 }; // a saved PNG has this many pixels for each unit

function chartText(x, y, anchor, words, more = {}) {
  const look = { "text-anchor": anchor, "dominant-baseline": "central", "font-size": 11, fill: CHART_INK };
  return svg("text", { x, y, ...look, ...more }, words);
}

/** A round number that is not less than this one, and whose half is round too. */
function roundedUp(value) {
  const unit = 10 ** Math.floor(Math.log10(value));
  return value > 0 ? unit * [1, 2, 4, 6, 8, 10].find(factor => factor * unit >= value * 0.999) : 1;
}

function lineChart(points, format, width, height) {
  const top = roundedUp(greatest(points.map(point => point.height ?? 0)));
  const [left, right, bottom] = [46, width - 10, height - 22];
  const x = ({ at }) =>
    left + ((at - points[0].at) / (points.at(-1).at - points[0].at || 1)) * (right - left);
  const y = value => bottom - (value / top) * (bottom - 8);
  const rule = value => [
    svg("path", { d: `M${left} ${y(value)}H${right}`, stroke: "#e0e4ea" }),
    chartText(left - 6, y(value), "end", format(value)),
  ];
  const step = (point, at) =>
    point.height === null
      ? ""
      : `${points[at - 1]?.height == null ? "M" : "L"}${x(point)} ${y(point.height)}`;
  function dot(point) {
    const r = clamp(width / points.length / 3, 1, point.colour ? 3.5 : 2.5);
    // The unseen stroke makes a small dot easy to point at.
    const look = { fill: point.colour ?? CHART_PLAIN, stroke: "transparent", "stroke-width": 10 };
    return svg("circle", { cx: x(point), cy: y(point.height), r, ...look }, svg("title", {}, point.tip));
  }
  const middle = points[Math.floor(points.length / 2)];
  return [
    [0, top / 2, top].map(rule),
    svg("path", { d: points.map(step).join(""), fill: "none", stroke: CHART_PLAIN, "stroke-width": 1.5 }),
    points.filter(point => point.height !== null).map(dot),
    chartText(left, height - 8, "start", points[0].label),
    width > 400 &&
      Math.abs(x(middle) / width - 0.5) < 0.2 &&
      chartText(x(middle), height - 8, "middle", middle.label),
    chartText(right, height - 8, "end", points.at(-1).label),
  ];
}

function barChart(points, format, width, height) {
  const top = greatest(points.map(point => point.height ?? 0)) || 1;
  const [left, pitch] = [width * 0.38, Math.min(height / points.length, 34)];
  const longest = Math.floor(left / 6.4);
  return points.map((point, at) => {
    const [y, length] = [(at + 0.5) * pitch, ((point.height ?? 0) / top) * (width - left - 48)];
    const look = {
      x: left,
      y: y - pitch * 0.34,
      width: length,
      height: pitch * 0.68,
      fill: point.colour ?? CHART_PLAIN,
    };
    const label = point.label.length > longest ? `${point.label.slice(0, longest - 1)}…` : point.label;
    return svg(
      "g",
      {},
      svg("title", {}, point.tip),
      chartText(left - 6, y, "end", label),
      svg("rect", look),
      chartText(left + length + 5, y, "start", point.height === null ? "few" : format(point.height)),
    );
  });
}

const chartFrame = (width, height, label, ...children) =>
  svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, "font-family": CHART_FONT, role: "img", "aria-label": label },
    children,
  );

/** A 16:9 picture of `draw(width, height)` under two lines of title. */
function slide(title, subtitle, draw) {
  const { width, height } = SLIDE;
  const size = (words, most) => Math.min(most, (width - 48) / (0.56 * words.length));
  const picture = chartFrame(
    width,
    height,
    title,
    svg("rect", { width, height, fill: WHITE }),
    chartText(24, 30, "start", title, { "font-size": size(title, 20), "font-weight": 600, fill: "#17202b" }),
    chartText(24, 56, "start", subtitle, { "font-size": size(subtitle, 13) }),
    svg("g", { transform: "translate(24 78)" }, draw(width - 48, height - 94)),
  );
  return dress(picture, { width, height }, [...picture.children]);
}

async function pictureFile(picture, type) {
  // XML cannot hold these characters.
  const markup = new XMLSerializer()
    .serializeToString(picture)
    .replace(/[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]/g, " ");
  if (type === "svg") return new Blob([markup], { type: "image/svg+xml" });
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(markup.toWellFormed())}`;
  await image.decode();
  const sheet = new OffscreenCanvas(SLIDE.width * SLIDE.sharpness, SLIDE.height * SLIDE.sharpness);
  sheet.getContext("2d").drawImage(image, 0, 0, sheet.width, sheet.height);
  return sheet.convertToBlob();
}

function download(file, name) {
  const href = URL.createObjectURL(file);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60e3);
}
