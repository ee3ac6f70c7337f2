// The Left out tab: rows that are not on the map, what cleaning set aside, and the notes from reading.

const SET_ASIDE = {
  markup: "HTML or other markup",
  links: "Links",
  addresses: "Mail addresses",
  handles: "Leading @handles",
  "mail headers": "Mail headers",
  signatures: "Signatures",
  templates: "Passages that many texts share",
  placeholders: "Placeholders, such as [removed]",
  quotes: "Quoted replies (they count for less)",
  logs: "Logs and stack traces (they count for less)",
};

function setAside({ rows, templates = [] }) {
  const kinds = Object.entries(rows).sort((a, b) => b[1] - a[1]);
  const item = (name, count) => barItem(name, count / data.counts.rows, counted(count, "row"));
  const parts = kinds.map(([kind, count]) => item(SET_ASIDE[kind] ?? kind, count));
  const passages = templates.map(template => item(isolated(template.text), template.rows));
  return [
    section("Set aside within texts", parts.length, [
      quietParagraph("These parts say nothing of a text's subject. They still show; --no-clean counts them."),
      html("ul", { class: "bars" }, parts),
    ]),
    section("The commonest shared passages", passages.length, html("ul", { class: "bars" }, passages)),
  ];
}

VIEWS["left-out"] = {
  title: "Left out",
  count: () => data.counts.empty + data.counts.no_terms,
  build() {
    function reason(status, why, list) {
      const [count, rows] = [data.counts[status], data.leftOut?.[status]];
      const first = rows?.length < count && note(`These are the first ${rows.length}.`);
      return section(`${counted(count, "row")} ${why}`, count, rows && [first, list(rows)]);
    }
    const ids = async rows =>
      html("p", { class: "whole-text" }, (await source.texts(rows)).map(idOf).join(", "));
    const notes = (data.notes ?? []).map(text => note(text));
    return [
      heading(
        this.count() ? `${counted(this.count(), "row")} left out` : "Every row is on the map",
        "A row needs one word to compare. A row without one keeps its place in documents.parquet, where status says why.",
      ),
      data.shared && note(source.limits),
      data.setAside && setAside(data.setAside),
      reason("empty", "with no text", ids),
      reason("no_terms", "with only stop words, numbers or symbols", rows => rowList("unplaced", rows)),
      section("Notes from reading the input", notes.length, notes),
    ];
  },
};
