// Where texts and columns come from: the file itself, or `textcomb serve`. Both answer with promises:
//
//   texts(rows)     the texts of those rows that it has: { row, id, text, fit, groups: { level: number } }
//   list({ level, group, query, start, count })    { total, texts } of a group, of a query, or of both
//   details(row)    a text, with `values` and `neighbours` ({ row, score, text }); null if it lacks the row
//   search(query)   { total, counts: { level: each group's matches }, forms: [word, its forms][] }
//   column(name)    what report/columns.py says of it, or null
//   trends({ column, by })    what report/trends.py says of one of `data.axes`
//
// `columns` has the names of the columns, and `limits` says in words what the source lacks.

let source;

/** Entry `at` of what `describe_rows` in report/rows.py gives. */
function textAt({ rows, ids, texts, fits, groups }, at) {
  const own = Object.entries(groups).map(([level, ofRow]) => [level, ofRow[at]]);
  return { row: rows[at], id: ids?.[at], text: texts[at], fit: fits[at], groups: Object.fromEntries(own) };
}

const valuesAt = (columns, at) =>
  columns
    .filter(({ codes }) => codes[at] >= 0)
    .map(({ name, distinct, codes }) => [name, distinct[codes[at]]]);

async function neighboursAt({ starts, rows, scores }, at) {
  const pairs = listed({ starts, items: rows, counts: scores }, at);
  const texts = await source.texts(pairs.map(([row]) => row));
  return pairs.map(([row, score]) => ({ row, score, text: texts.find(text => text.row === row) }));
}

class FileSource {
  held = data.held ?? { rows: [], texts: [], groups: {} };
  places = new Map([...this.held.rows].map((row, at) => [row, at]));
  sampled = Boolean(data.held) && this.held.rows.length < data.counts.rows;
  columns = data.columns.map(({ name }) => name);

  get limits() {
    if (data.shared) return "The texts were left out of this page, for sharing.";
    const sample =
      `This page holds ${number(this.held.rows.length)} of the ${number(data.counts.rows)} texts, and searches those. ` +
      "Sizes and colours count every row. ";
    const cut = `Long texts are cut at ${this.held.longest} characters. `;
    const limits = (this.sampled ? sample : "") + (this.held.longest ? cut : "");
    return limits && `${limits}“textcomb serve” shows everything.`;
  }

  async texts(rows) {
    return rows.filter(row => this.places.has(row)).map(row => textAt(this.held, this.places.get(row)));
  }

  async list({ level, group, query, start, count }) {
    const { groups, fits, rows } = this.held;
    let places = query ? this.matches(query).places : range(rows.length);
    if (level) places = places.filter(at => groups[level][at] === group);
    places = places.toSorted((a, b) => fits[b] - fits[a]);
    return {
      total: places.length,
      texts: places.slice(start, start + count).map(at => textAt(this.held, at)),
    };
  }

  async details(row) {
    const { held } = this;
    const at = this.places.get(row);
    if (at === undefined) return null;
    const neighbours = await neighboursAt(held.neighbours, at);
    return {
      ...textAt(held, at),
      values: valuesAt(held.values, at),
      absentValues: held.absentValues,
      neighbours,
    };
  }

  async search(query) {
    const { places, forms } = this.matches(query);
    const counts = Object.entries(levels).map(([level, { sizes }]) => {
      const matches = new Int32Array(sizes.length);
      for (const at of places) matches[this.held.groups[level][at]]++;
      return [level, matches];
    });
    return { total: places.length, counts: Object.fromEntries(counts), forms };
  }

  async column(name) {
    return data.columns.find(column => column.name === name) ?? null;
  }

  async trends({ column, by }) {
    return data.axes.find(axis => axis.column === column && axis.by === by).table;
  }

  matches(query) {
    if (this.last?.query === query) return this.last;
    this.folded ??= this.held.texts.map(folded);
    const forms = [...new Set(phrasesOf(query).flat())].map(word => [word, this.formsOf(word)]);
    const patterns = patternsOf(query, new Map(forms));
    const places = range(this.folded.length).filter(
      at => this.held.ids?.[at] === query || matchesAll(patterns, this.folded[at]),
    );
    return (this.last = { query, forms, places });
  }

  /** The forms of a word that the page holds. If there are none, the word may be the start of others. */
  formsOf(word) {
    if (word.endsWith("*")) return [word];
    this.families ??= data.forms.families.map(family => family.split(" "));
    const wording = [...Object.keys(levels).map(wordingOf), this.folded];
    const isHeld = form => {
      const pattern = new RegExp(anyOf([form]), "u");
      return wording.some(texts => texts.some(text => text.includes(form) && pattern.test(text)));
    };
    // The first word of a family is its stem, which need not be a word.
    const familyOf = known => this.families.filter(family => family.includes(known)).flat();
    const held = known => [...new Set([known, ...familyOf(known)])].filter(isHeld);
    const stems = data.forms.endings
      .filter(end => end && word.endsWith(end))
      .map(end => word.slice(0, -end.length))
      .filter(stem => stem.length > 2)
      .sort((a, b) => b.length - a.length);
    for (const known of [word, ...stems]) {
      const forms = held(known);
      if (forms.length) return forms;
    }
    return [`${word}*`];
  }
}

class ServerSource {
  columns = data.columns;
  described = new Map();
  limits = "";

  /** A GET with `parameters`, or a POST with `body`. */
  async ask(path, parameters = {}, body = undefined) {
    const given = Object.entries(parameters).filter(([, value]) => value !== undefined);
    const token = new URLSearchParams(location.search).get("token");
    const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
    const request = body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers };
    const response = await fetch(`${path}?${new URLSearchParams(given)}`, request).catch(() => {
      throw new Error(
        "The server does not answer. Start “textcomb serve” again, and open the address that it prints.",
      );
    });
    if (!response.ok) throw new Error((await response.json().catch(() => ({}))).error ?? response.statusText);
    return unpack(await response.text());
  }

  async texts(rows) {
    const answer = rows.length ? await this.ask("page/texts", {}, { rows }) : { rows };
    return range(answer.rows.length).map(at => textAt(answer, at));
  }

  async list(parameters) {
    const { total, texts } = await this.ask("page/list", parameters);
    return { total, texts: range(texts.rows.length).map(at => textAt(texts, at)) };
  }

  async details(row) {
    if (!(row < data.counts.rows)) return null;
    const { text, values, neighbours } = await this.ask("page/details", { row });
    return { ...textAt(text, 0), values: valuesAt(values, 0), neighbours: await neighboursAt(neighbours, 0) };
  }

  search(query) {
    return this.ask("page/search", { query });
  }

  trends({ column, by }) {
    return this.ask("page/trends", by ? { time_column: column, by } : { column });
  }

  async column(name) {
    if (!this.columns.includes(name)) return null;
    if (!this.described.has(name)) this.described.set(name, (await this.ask("page/column", { name })).column);
    return this.described.get(name);
  }
}
