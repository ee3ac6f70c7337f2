// The Trends tab: each cluster over time or by another column (report/trends.py), and what stands out.
// `state.by` is a period, or "column:NAME"; with `state.show` "count" the charts show texts, not shares.

const RISING = "#d55e00";
const FALLING = "#1d5fb4";
const MOST_BARS = 8; // on a card; a saved chart has twice as many

const axisKey = axis => axis.by ?? `column:${axis.column}`;
const isRise = finding => finding.inside > finding.outside;

function findingText({ kind, inside, outside, when }) {
  const [now, otherwise] = [percent(inside), percent(outside)];
  if (kind === "new") return `New ${when}: ${now} of the texts`;
  if (kind === "rose" || kind === "fell")
    return `${kind === "rose" ? "Rose" : "Fell"} from ${otherwise} to ${now} ${when}`;
  return `${{ peaked: "Peaked", higher: "Higher", lower: "Lower" }[kind]} ${when}: ${now} against ${otherwise}`;
}

/** A function that draws a cluster's chart at a size. Of many values it shows those that stand out. */
function trendChart(axis, { values, counts, totals, thin }, group, findings) {
  const asCounts = state.show === "count";
  const points = values.map((label, at) => {
    const count = counts[group * values.length + at];
    const finding = findings.find(({ span }) => span[0] <= at && at < span[1]);
    return {
      label,
      at: Date.parse(label),
      height: thin[at] && !asCounts && !finding ? null : asCounts ? count : count / totals[at],
      tip: `${label}: ${data.shared && !count ? "under 5" : number(count)} of ${counted(totals[at], "text")}`,
      colour: finding && (isRise(finding) ? RISING : FALLING),
    };
  });
  const format = asCounts ? number : percent;
  if (axis.by) return (width, height) => lineChart(points, format, width, height);
  const telling = points.toSorted(
    (a, b) => (b.colour === RISING) - (a.colour === RISING) || b.height - a.height,
  );
  return (width, height) => {
    const shown = telling.slice(0, width > 400 ? 2 * MOST_BARS : MOST_BARS);
    const inOrder = points.filter(point => shown.includes(point));
    return barChart(inOrder, format, width, height);
  };
}

function trendCard(axis, table, group, findings) {
  const cluster = table.clusters[group];
  const [name, draw] = [nameOf("cluster", cluster), trendChart(axis, table, group, findings)];
  const measure = `${state.show === "count" ? "Texts" : "Share of the texts"} by ${axis.by ?? axis.column}`;
  const said = findings.length ? findingText(findings[0]) : "";
  async function save(type) {
    const picture = slide(name, [measure, said].filter(Boolean).join(". "), draw);
    download(await pictureFile(picture, type), `cluster-${cluster}-by-${axis.by ?? "column"}.${type}`);
  }
  const saver = type =>
    html(
      "button",
      { class: "link", "aria-label": `Save the chart as ${type}`, onclick: () => save(type) },
      type.toUpperCase(),
    );
  const height = axis.by ? 130 : 19 * Math.min(table.values.length, MOST_BARS);
  const isRising = said && isRise(findings[0]);
  const mark =
    said && html("span", { style: { color: isRising ? RISING : FALLING } }, isRising ? "▲ " : "▼ ");
  const title = link(opening("cluster", cluster), {}, html("b", {}, isolated(name)));
  return card(
    line(null, title, saver("png"), saver("svg")),
    quiet(mark, said || counted(levels.cluster.sizes[cluster], "text")),
    chartFrame(300, height, `${name}. ${measure}. ${said}`, draw(300, height)),
  );
}

function trendControls(axis) {
  const periods = ["day", "week", "month", "quarter", "year"]
    .flatMap(by => data.axes.filter(one => one.by === by))
    .map(one => option(axisKey(one), `${one.by} of ${one.column}`));
  const columns = data.axes.filter(one => !one.by).map(one => option(axisKey(one), one.column));
  const menu = html(
    "select",
    { id: "axis", onchange: ({ target }) => go({ by: target.value }) },
    optionGroup("Time", periods),
    optionGroup("Other columns", columns),
  );
  menu.value = axisKey(axis);
  const measure = (show, title) =>
    html(
      "button",
      { id: `show-${show}`, "aria-pressed": (state.show ?? "") === show, onclick: () => go({ show }) },
      title,
    );
  return html(
    "div",
    { class: "controls" },
    html("label", {}, "By ", menu),
    html(
      "div",
      { class: "switch", role: "group", "aria-label": "Measure" },
      measure("", "Share"),
      measure("count", "Count"),
    ),
  );
}

VIEWS.trends = {
  title: "Trends",
  isOffered: () => data.axes.length > 0 || data.dateQuestion !== "",
  async build() {
    const axis = data.axes.find(one => axisKey(one) === state.by) ?? data.axes[0];
    const question = data.dateQuestion && note(data.dateQuestion);
    if (!axis)
      return [heading("Trends", "No column of the input holds dates or categories to count by."), question];
    const table = await source.trends(axis).catch(error => ({ error: error.message }));
    const top = [
      heading(
        axis.by ? "Clusters over time" : `Clusters by ${axis.column}`,
        "A cluster stands out if its share of the texts differs by a fifth or more, and beyond chance. " +
          "Each chart has its own scale.",
      ),
      trendControls(axis),
      question,
    ];
    if (table.error) return [top, note(table.error)];
    const findings = Map.groupBy(table.findings, finding => finding.group);
    const size = group => levels.cluster.sizes[table.clusters[group]];
    const steady = range(table.clusters.length)
      .filter(group => !findings.has(group))
      .sort((a, b) => size(b) - size(a));
    const cards = (name, groups) =>
      paged(`charts ${name}`, groups, group => trendCard(axis, table, group, findings.get(group) ?? []), 24);
    const thin = state.show === "count" ? [] : table.values.filter((_, at) => table.thin[at]);
    const uncounted =
      table.uncounted > 0 && `${counted(table.uncounted, "text")} with no readable ${axis.column}.`;
    return [
      top,
      (table.note || uncounted) &&
        note([uncounted && `Left out: ${uncounted}`, table.note].filter(Boolean).join(" ")),
      thin.length > 0 &&
        note(`Too few texts for a share: ${thin.slice(0, 12).join(", ")}${thin.length > 12 ? "…" : "."}`),
      data.shared && note("Counts are rounded to fives, and one under 5 is drawn as 0."),
      section(
        axis.by ? "What rose, fell or appeared" : "What stands out",
        findings.size,
        cards("changed", [...findings.keys()]),
      ),
      section(
        findings.size ? "The other clusters" : "Nothing stands out",
        steady.length,
        cards("steady", steady),
      ),
    ];
  },
};
