// The Run tab: how long each phase of the run took.

const PHASES = {
  read: "Read the input",
  clean: "Clean the texts",
  count: "Count words",
  correct: "Correct spelling",
  weigh: "Weigh terms",
  pairs: "Compare every pair",
  duplicates: "Find duplicates",
  map: "Train the map",
  write: "Write the results",
};

VIEWS.run = {
  title: "Run",
  build() {
    const times = Object.values(data.seconds);
    const phase = ([name, seconds]) =>
      html(
        "li",
        {},
        line(
          null,
          PHASES[name] ?? name,
          bar(seconds / (greatest(times) || 1)),
          quiet(`${seconds.toFixed(2)} s`),
        ),
      );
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
