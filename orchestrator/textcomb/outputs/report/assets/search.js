// Search: a text must have every word of the query, in any of its forms (report/forms.py).
// server/search.py does the same over all rows.

const UNSPACED =
  /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmr}\p{sc=Mymr}]/u;
const LETTER = `(?!${UNSPACED.source})[\\p{L}\\p{N}\\p{M}]`; // of a script that puts spaces between words
const WORD = new RegExp(
  `(?:${LETTER})+(?:'(?:${LETTER})+)*(?:\\+\\+|#|\\*)?|${UNSPACED.source}+|\\p{Extended_Pictographic}`,
  "gu",
);

let folding;

/** A text as search compares it: in small letters, without its accents. */
function folded(text) {
  if (!/[^\0-\x7f]/.test(text)) return text.toLowerCase();
  const { marks, letters } = data.folding;
  folding ??= {
    same: new Map(letters),
    any: new RegExp(`${marks}|${letters.map(([one]) => one).join("|")}`, "g"),
  };
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(folding.any, one => folding.same.get(one) ?? "");
}

/** The query's phrases, each a list of words. Quotes join words, and so does anything but a space. */
function phrasesOf(query) {
  const plain = folded(query).replace(/[“”„«»]/g, '"');
  const pieces = plain.match(/"[^"]*"?|[^\s",;]+/g) ?? [];
  return pieces.map(piece => piece.match(WORD)).filter(Boolean);
}

/** A pattern for some forms of a word. A form that ends in * is the start of a word. */
function anyOf(forms) {
  const escaped = form => form.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  if (!new RegExp(`^${LETTER}`, "u").test(forms[0])) return escaped(forms[0]);
  const choices = forms.map(form =>
    form.endsWith("*") ? `${escaped(form.slice(0, -1))}(?:${LETTER})*` : escaped(form),
  );
  return `(?=${choices.join("|")})(?<!${LETTER}'?)(?:${choices.join("|")})(?!'?${LETTER})`;
}

/** A pattern for each phrase of a query. `forms` is a Map from a word to its forms. */
function patternsOf(query, forms) {
  const pattern = words => words.map(word => anyOf(forms.get(word) ?? [word])).join("[^\\p{L}\\p{N}]*");
  return phrasesOf(query).map(words => new RegExp(pattern(words), "u"));
}

const matchesAll = (patterns, text) => patterns.length > 0 && patterns.every(pattern => pattern.test(text));

/** Each group's name and terms, ready to be searched. */
function wordingOf(level) {
  const { names, terms } = levels[level];
  return (levels[level].wording ??= terms.map((words, group) => folded(`${names?.[group] ?? ""}\n${words}`)));
}

/** The groups that have the query in their name or terms: first by name, then by how early, then by size. */
function groupsMatching(patterns) {
  const matches = regionLevels.flatMap(level =>
    levels[level].used
      .filter(group => matchesAll(patterns, wordingOf(level)[group]))
      .map(group => {
        const wording = wordingOf(level)[group];
        const before = wording.slice(0, greatest(patterns.map(pattern => wording.search(pattern))));
        const rank =
          before.split(/[,\n]/).length + (before.includes("\n") ? 3 : 0) + 2 * levels[level].loose[group];
        return { level, group, rank };
      }),
  );
  return matches.sort((a, b) => a.rank - b.rank || sizeOf(b) - sizeOf(a));
}

/**
 * All that a query finds: `total` texts, their `counts` for each level's groups, the `groups` that it
 * describes, and, where the texts are not all there to tell, the cells that it describes (`described`).
 */
async function search(query) {
  const { total, counts, forms } = await source.search(query);
  const patterns = patternsOf(query, new Map(forms));
  const groups = groupsMatching(patterns);
  const described = new Set(total && !source.sampled ? [] : cellsDescribed(patterns, groups));
  // Where no group has all the words, the reader may want those with the most telling one.
  const partly =
    groups.length || patterns.length < 2 ? [] : patterns.map(pattern => groupsMatching([pattern]));
  const [related = []] = partly.filter(some => some.length).sort((a, b) => a.length - b.length);
  return { query, total, counts, forms, patterns, groups, related, described };
}

/** The cells whose own terms match, and those of the finest level that has matching groups. */
function cellsDescribed(patterns, groups) {
  const finest = regionLevels.findLast(level => groups.some(match => match.level === level));
  return [
    levels.cell.used.filter(cell => matchesAll(patterns, wordingOf("cell")[cell])),
    groups.flatMap(({ level, group }) => (level === finest ? cellsOf(levels[level], group) : [])),
  ].flat();
}

const LEAD_IN = 60; // characters before the first match of a brief text

/** A text with the search's matches marked. A `brief` one starts near its first match. */
function marked(text, brief = false) {
  if (!found?.patterns.length) return text;
  let [plain, at] = ["", 0];
  const origins = []; // where each character of the folded text stands in the text
  for (const character of text) {
    plain += folded(character);
    while (origins.length < plain.length) origins.push(at);
    at += character.length;
  }
  origins.push(at);
  const any = new RegExp(found.patterns.map(pattern => pattern.source).join("|"), "gu");
  const spans = [...plain.matchAll(any)].map(match => [
    origins[match.index],
    origins[match.index + match[0].length],
  ]);
  const first = brief && spans.length ? spans[0][0] : 0;
  at = first > 2 * LEAD_IN ? Math.max(text.lastIndexOf(" ", first - LEAD_IN) + 1, first - 2 * LEAD_IN) : 0;
  const pieces = [at > 0 && "… "];
  for (const [start, end] of spans) {
    pieces.push(text.slice(at, start), html("mark", {}, text.slice(start, end)));
    at = end;
  }
  return [pieces, text.slice(at)];
}
