// Search: every word of the query must start a word of the text, whatever the case and the accents.

const folded = text =>
  text
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase()
    .replaceAll("ł", "l");
let foldedTexts;

function patternOf(word) {
  const literal = word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const spaced = /^[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\d]/u.test(word);
  return new RegExp(spaced ? `(?<![\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}\\d])${literal}` : literal, "u");
}

/** The matching texts, and the matches in each cell. A cell's own terms match too: the page may lack texts. */
function search(query) {
  const words = (folded(query).match(/"[^"]+"|[^\s"]+/g) ?? []).map(word => word.replaceAll('"', ""));
  if (!words.length) return null;
  const patterns = words.map(patternOf);
  const matches = text =>
    words.every(word => text.includes(word)) && patterns.every(pattern => pattern.test(text));
  foldedTexts ??= held?.texts.map(folded) ?? [];
  const texts = range(foldedTexts.length).filter(
    text => matches(foldedTexts[text]) || held.ids?.[text] === query,
  );
  const found = new Set(texts);
  const inCell = cell =>
    textsOfCell[cell].filter(text => found.has(text)).length ||
    Number(matches(folded(cells.terms[cell].join(" "))));
  return { query, words, patterns, texts, found, cells: allCells.map(inCell) };
}

/** A text with the query's words marked. A `brief` one starts near its first match. */
function marked(text, brief = false) {
  if (!state.found) return text;
  const patterns = state.found.words
    .flatMap(word => word.split(" "))
    .filter(Boolean)
    .map(patternOf);
  const isMatch = piece => patterns.some(pattern => pattern.test(folded(piece)));
  const pieces = text.split(/(\s+)/);
  const start = brief ? pieces.findIndex(isMatch) - 16 : 0;
  const shown = start > 16 ? ["… ", ...pieces.slice(start)] : pieces;
  return shown.map(piece => (isMatch(piece) ? html("mark", {}, piece) : piece));
}
