// The Themes tab: what `textcomb tag` found (report/themes.py). `state.theme` is the name of the one that is open.

function themeFacts({ size, share, means }) {
  if (size <= 0) return [size ? "Under 5 texts" : "Found nothing"];
  return [
    counted(size, "text"),
    percent(share),
    ...means.map(([column, mean]) => `mean ${column} ${formatted(mean)}`),
  ];
}

function themeCard(theme) {
  const title = html("b", {}, isolated(theme.name));
  return card(
    theme.size > 0 ? line(null, link({ theme: theme.name }, {}, title), bar(theme.share)) : line(null, title),
    quietParagraph(facts(...themeFacts(theme))),
    theme.quotes.map(quote => html("p", { dir: "auto" }, `“${quote}”`)),
  );
}

async function themeDetails(theme) {
  const texts = theme.rows.length ? await source.texts([...theme.rows.slice(0, 1000)]) : [];
  const clusters = theme.clusters.map(([group, count]) => {
    const name = link(opening("cluster", group), {}, isolated(nameOf("cluster", group)));
    return barItem(name, count / theme.size, counted(count, "text"));
  });
  return [
    html("p", {}, link({ theme: "" }, {}, "← All themes")),
    heading(theme.name, ...themeFacts(theme)),
    section("Mostly in these clusters", clusters.length, html("ul", { class: "bars" }, clusters)),
    section("Its texts, the surest first", texts.length, [
      texts.length < theme.size &&
        note(`These are ${number(texts.length)} of them. textcomb export has them all.`),
      paged("texts theme", texts, text => textItem(text, clusterNameOf(text))),
    ]),
  ];
}

VIEWS.themes = {
  title: "Themes",
  isOffered: () => data.themes.length > 0,
  build() {
    const open = data.themes.find(theme => theme.name === state.theme);
    if (open) return themeDetails(open);
    return [
      heading("Themes", "A text may have none, one or several, so the shares need not add up to 100%."),
      data.shared && note(source.limits),
      paged("cards themes", data.themes, themeCard, 50),
    ];
  },
};
