// The Run tab: how long each phase of the run took.

const PHASES = {
  read: "Read the input",
  count: "Clean the texts and count words",
  correct: "Correct spelling",
  weigh: "Weigh terms",
  embed: "Embed the texts",
  pairs: "Compare every pair",
  duplicates: "Find duplicates",
  map: "Train the map",
  write: "Write the results",
};

VIEWS.run = {
  title: "Run",
  build() {
    const times = Object.values(data.seconds);
    const longest = greatest(times) || 1;
    const phase = ([name, seconds]) =>
      barItem(PHASES[name] ?? name, seconds / longest, `${seconds.toFixed(2)} s`);
    return [
      heading(
        `${sum(times).toFixed(1)} seconds`,
        `Wall time of each phase, for ${counted(data.counts.rows, "row")} and ${counted(data.counts.pairs, "pair")}, ` +
          `with textcomb ${data.version}.` +
          ("write" in data.seconds ? "" : " run.json also has the time to write the results."),
      ),
      html("ul", { class: "bars" }, Object.entries(data.seconds).map(phase)),
    ];
  },
};
