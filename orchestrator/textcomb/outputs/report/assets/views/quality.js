// The Quality tab: how faithful the map is, and how its clusters agree with the user's labels.

function confusionTable({ labels, clusters, counts, totals, whole }) {
  const names = [...clusters].map(cluster => levels.cluster.names[cluster] ?? "(not on the map)");
  const entry = (count, total) => {
    const style = { background: shade(count / total), color: count / total > 0.85 ? WHITE : "" };
    return count ? html("td", { style }, number(count)) : html("td");
  };
  const row = (label, at) =>
    html(
      "tr",
      {},
      html("th", { scope: "row", title: label }, isolated(label)),
      names.map((_, across) => entry(counts[at * names.length + across], totals[at])),
    );
  const head = names.map(name => html("th", { scope: "col", title: name }, html("span", {}, isolated(name))));
  const top = html("thead", {}, html("tr", {}, html("th"), head));
  const table = html("table", {}, top, html("tbody", {}, labels.map(row)));
  return [
    html("h3", {}, "Labels against clusters"),
    quietParagraph("A row for each label, a column for each cluster. Darker is a larger share of the label."),
    !whole && note("Only the largest labels and clusters are shown. run.json has the whole table."),
    data.shared && note("Counts under 5 are left out."),
    html("div", { class: "matrix", tabindex: 0 }, table),
  ];
}

VIEWS.quality = {
  title: "Quality",
  build() {
    const { quality } = data;
    const figure = (name, value, meaning) =>
      value != null &&
      html(
        "div",
        {},
        html("dt", {}, name),
        html("dd", { class: "figure" }, value.toFixed(3)),
        html("dd", { class: "quiet" }, meaning),
      );
    const agreement =
      `How well the clusters agree with “${data.label}”: 1 is the same grouping, ` +
      `and the same labels at random score ${quality.chance?.toFixed(2)}.`;
    return [
      heading(
        "Quality",
        `${data.map.join(" × ")} cells, ${counted(data.counts.terms, "term")}, language “${data.language}”.`,
      ),
      html(
        "dl",
        { class: "figures" },
        figure("NMI", quality.nmi, agreement),
        figure(
          "Accuracy",
          quality.accuracy,
          "The share of rows that are right when each cluster stands for a different label.",
        ),
        figure(
          "Quantisation error",
          quality.quantisation_error,
          "The mean distance from a text to its cell. Lower is closer.",
        ),
        figure(
          "Topographic error",
          quality.topographic_error,
          "The share of texts whose two best cells do not touch. Lower is smoother.",
        ),
      ),
      !data.label && note("Have known classes? Run with --label-column to score the clusters against them."),
      quality.unscored && note(quality.unscored),
      quality.confusion && confusionTable(quality.confusion),
    ];
  },
};
