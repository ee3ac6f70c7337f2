// The views beside the map: duplicates, corrections, what was left out, quality and time.

const intro = (title, text) => [html("h2", {}, title), html("p", { class: "quiet" }, text)];

function duplicatesView() {
  const count = data.counts.duplicates;
  const top = intro(
    count ? counted(count, "duplicate") : "No duplicates",
    `A duplicate repeats an earlier row, with a score of at least ${data.threshold}. Duplicates stay on the map; ` +
      "duplicate_of in documents.parquet marks them all.",
  );
  if (!held) return [top, note(holdings())];
  const { groups, sizes, rows } = data.duplicates;
  const card = at => {
    const texts = textsOfRows(rows[at]);
    const wordings = [...new Set(texts.map(text => held.texts[text]))];
    const item = wording => {
      const [first, ...same] = texts.filter(text => held.texts[text] === wording);
      return html("li", {}, textItem(first, ...same.map(idOf)));
    };
    const size = counted(sizes[at], "row") + (texts.length < sizes[at] ? `, ${texts.length} shown` : "");
    return html(
      "div",
      { class: "card" },
      html("b", {}, size),
      html("ul", { class: "texts" }, wordings.map(item)),
    );
  };
  return [
    top,
    groups > sizes.length &&
      note(`These are the ${number(sizes.length)} largest of ${number(groups)} groups.`),
    paged("cards", range(sizes.length), card),
  ];
}

function correctionsView() {
  const { distinct, word, correction, count } = data.corrections;
  const top = intro(
    distinct ? counted(data.counts.corrections, "correction") : "No corrections",
    "Spelling is corrected before the texts are compared; this page shows them as they were written. " +
      "To change or forbid a correction, edit corrections.csv and run again with --corrections.",
  );
  if (!held || !distinct) return [top, !held && note(holdings())];
  const list = html("div");
  const item = at => line(null, [word[at], " → ", html("b", {}, correction[at])], quiet(number(count[at])));
  const show = query => {
    const matching = range(word.length).filter(at =>
      folded(`${word[at]} ${correction[at]}`).includes(folded(query)),
    );
    return fill(list, paged("pairs", matching, item, 150));
  };
  const label = "Find a word";
  return [
    top,
    distinct > word.length && note(`These are the ${number(word.length)} commonest of ${number(distinct)}.`),
    html("input", {
      type: "search",
      placeholder: label,
      "aria-label": label,
      oninput: event => show(event.target.value),
    }),
    show(""),
  ];
}

const leftOutCount = () => data.counts.empty + data.counts.no_terms;

function leftOutView() {
  const reason = (status, why, list) => {
    const [count, texts] = [data.counts[status], textsOfRows(data.leftOut?.[status] ?? [])];
    return (
      count > 0 && [
        html("h3", {}, `${counted(count, "row")} ${why}`),
        held && [texts.length < count && note(`These are the first ${texts.length}.`), list(texts)],
      ]
    );
  };
  return [
    intro(
      leftOutCount() ? `${counted(leftOutCount(), "row")} left out` : "Every row is on the map",
      "A row needs one word to compare. A row without one keeps its place in documents.parquet, where status says why.",
    ),
    !held && note(holdings()),
    reason("empty", "with no text", texts => html("p", { class: "whole-text" }, texts.map(idOf).join(", "))),
    reason("no_terms", "with only stop words, numbers or symbols", texts =>
      paged("texts", texts, text => textItem(text)),
    ),
    section("Notes from reading the input", data.notes, data.notes.map(note)),
  ];
}

function confusionTable({ labels, clusters, counts, totals, whole }) {
  const names = clusters.map(cluster => levels.cluster.names[cluster] ?? "(not on the map)");
  const entry = (count, total) => {
    const style = { background: shade(count / total), color: count / total > 0.85 ? "#fff" : "" };
    return count ? html("td", { style }, number(count)) : html("td");
  };
  const row = (label, at) =>
    html(
      "tr",
      {},
      html("th", { scope: "row", title: label }, label),
      counts[at].map(count => entry(count, totals[at])),
    );
  const head = html(
    "tr",
    {},
    html("th"),
    names.map(name => html("th", { scope: "col", title: name }, html("span", {}, name))),
  );
  return [
    html("h3", {}, "Labels against clusters"),
    html(
      "p",
      { class: "quiet" },
      "A row for each label, a column for each cluster. Darker is a larger share of the label.",
    ),
    !whole && note("Only the largest labels and clusters are shown. run.json has the whole table."),
    html(
      "div",
      { class: "matrix", tabindex: 0 },
      html("table", {}, html("thead", {}, head), html("tbody", {}, labels.map(row))),
    ),
  ];
}

function qualityView() {
  const { quality } = data;
  const figures = [
    [
      "NMI",
      quality.nmi,
      `How well the clusters agree with “${data.label}”: 0 is chance, 1 the same grouping.`,
    ],
    [
      "Accuracy",
      quality.accuracy,
      "The share of rows that are right when each cluster stands for a different label.",
    ],
    [
      "Quantisation error",
      quality.quantisation_error,
      "The mean distance from a text to its cell. Lower is closer.",
    ],
    [
      "Topographic error",
      quality.topographic_error,
      "The share of texts whose two best cells do not touch. Lower is smoother.",
    ],
  ];
  const figure = ([name, value, meaning]) =>
    value != null &&
    html(
      "div",
      {},
      html("dt", {}, name),
      html("dd", { class: "figure" }, value.toFixed(3)),
      html("dd", { class: "quiet" }, meaning),
    );
  return [
    intro(
      "Quality",
      `${data.map.join(" × ")} cells, ${counted(data.counts.terms, "term")}, language “${data.language}”.`,
    ),
    html("dl", { class: "figures" }, figures.map(figure)),
    !data.label && note("Have known classes? Run with --label-column to score the clusters against them."),
    quality.unscored && note(quality.unscored),
    quality.confusion && confusionTable(quality.confusion),
  ];
}

const STAGES = {
  read: "Read the input",
  count: "Count words",
  correct: "Correct spelling",
  weigh: "Weigh terms",
  pairs: "Compare every pair",
  duplicates: "Find duplicates",
  map: "Train the map",
  write: "Write the results",
};

function timeView() {
  const times = Object.values(data.seconds);
  const stage = ([name, seconds]) =>
    html(
      "li",
      {},
      line(
        null,
        STAGES[name] ?? name,
        bar(seconds / (greatest(times) || 1)),
        quiet(`${seconds.toFixed(2)} s`),
      ),
    );
  return [
    intro(
      `${sum(times).toFixed(1)} seconds`,
      `Wall time of each stage, for ${counted(data.counts.rows, "row")} and ${counted(data.counts.pairs, "pair")}, ` +
        `with textcomb ${data.version}.` +
        ("write" in data.seconds ? "" : " run.json also has the time to write the results."),
    ),
    html("ul", { class: "stages" }, Object.entries(data.seconds).map(stage)),
  ];
}

const VIEWS = {
  map: { title: "Map" },
  duplicates: { title: "Duplicates", count: data.counts.duplicates, build: duplicatesView },
  corrections: { title: "Corrections", count: data.counts.corrections, build: correctionsView },
  leftOut: { title: "Left out", count: leftOutCount(), build: leftOutView },
  quality: { title: "Quality", build: qualityView },
  time: { title: "Time", build: timeView },
};
