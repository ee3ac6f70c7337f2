// Texts in the panel: in a list, and one in full.

const idOf = ({ id, row }) => (id ? `id ${id}` : `row ${row}`);
const clusterNameOf = text => levels.cluster.names[text.groups.cluster];

function textItem(text, ...more) {
  return [
    selector(text),
    link(
      opening("text", text.row),
      { class: "item" },
      html("span", { class: "clamp", dir: "auto" }, marked(text.text, true)),
      quiet(facts(idOf(text), ...more)),
    ),
  ];
}

/** Some rows, or those of them that the source has. */
async function rowList(name, rows) {
  return paged(`texts ${name}`, await source.texts(rows), textItem);
}

/** The texts of a group, of the search, or of both: those that fit the map best first. */
async function textList(title, { level, group }) {
  const ask = (start, count) => source.list({ level, group, query: found?.query, start, count });
  const item = text => textItem(text, !level && clusterNameOf(text));
  const { total } = await ask(0, 0);
  const load = async (start, count) => (await ask(start, count)).texts.map(item);
  return section(`${title} (${number(total)})`, total, pagedFrom("texts all", total, load));
}

function textDetails(text) {
  const { neighbours, values, absentValues = [] } = text;
  const present = neighbours.filter(other => other.text);
  const absent = neighbours.filter(other => !other.text).map(other => other.row);
  const neighbour = other => textItem(other.text, `${other.score}% alike`, clusterNameOf(other.text));
  const value = ([name, written]) => [
    html("dt", { dir: "auto" }, name),
    html("dd", { dir: "auto" }, written),
  ];
  return [
    heading(`Text, ${idOf(text)}`, text.groups.cell >= 0 ? `fit ${text.fit}%` : "not on the map"),
    actions(),
    html("p", { class: "whole-text", dir: "auto" }, marked(text.text)),
    values.length > 0 && html("dl", { class: "values" }, values.map(value)),
    absentValues.length > 0 && note(`This page had no room for: ${absentValues.join(", ")}.`),
    html("h3", {}, "Closest neighbours"),
    paged("texts neighbours", present, neighbour),
    !neighbours.length && note("No other text shares a term with this one."),
    absent.length > 0 && note(`Close too, but not in this page's sample: rows ${absent.join(", ")}.`),
  ];
}
