// The Duplicates tab: the largest groups of rows that repeat each other.

function duplicateCard(texts, size) {
  const wordings = [...Map.groupBy(texts, ({ text }) => text).values()];
  const item = ([first, ...same]) => html("li", {}, textItem(first, ...same.map(idOf)));
  const shown = counted(size, "row") + (texts.length < size ? `, ${texts.length} shown` : "");
  return card(html("b", {}, shown), html("ul", { class: "texts" }, wordings.map(item)));
}

VIEWS.duplicates = {
  title: "Duplicates",
  count: () => data.counts.duplicates,
  build() {
    const top = heading(
      this.count() ? counted(this.count(), "duplicate") : "No duplicates",
      `A duplicate repeats an earlier row, with a score of at least ${data.threshold}. Duplicates stay on the ` +
        "map; duplicate_of in documents.parquet marks them all.",
    );
    if (data.shared) return [top, note(source.limits)];
    const { groups, sizes, rows } = data.duplicates;
    async function load(start, count) {
      const some = rows.slice(start, start + count);
      const texts = await source.texts(some.flat());
      const textsOf = own => texts.filter(text => own.includes(text.row));
      return some.map((own, at) => duplicateCard(textsOf(own), sizes[start + at]));
    }
    return [
      top,
      groups > rows.length &&
        note(`These are the ${number(rows.length)} largest of ${number(groups)} groups.`),
      pagedFrom("cards", rows.length, load),
    ];
  },
};
