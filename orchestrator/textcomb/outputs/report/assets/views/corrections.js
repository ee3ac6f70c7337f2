// The Corrections tab: the commonest spelling corrections. `state.word` narrows them.

VIEWS.corrections = {
  title: "Corrections",
  count: () => data.counts.corrections,
  async build() {
    const top = heading(
      this.count() ? counted(this.count(), "correction") : "No corrections",
      "Spelling is corrected before the texts are compared; this page shows them as they were written. " +
        "To change or forbid a correction, edit corrections.csv and run again with --corrections.",
    );
    if (data.shared || !data.corrections.distinct) return [top, data.shared && note(source.limits)];
    const { distinct, word, correction, count } = data.corrections;
    const change = at => [isolated(word[at]), " → ", html("b", {}, isolated(correction[at]))];
    const item = at => line(null, change(at), quiet(number(count[at])));
    const list = html("div");
    async function show(query) {
      const matching = range(word.length).filter(at =>
        folded(`${word[at]} ${correction[at]}`).includes(folded(query)),
      );
      return fill(list, await paged("pairs", matching, item, 150));
    }
    function oninput({ target }) {
      show((state.word = target.value));
      rememberSoon();
    }
    const label = "Find a word";
    return [
      top,
      distinct > word.length &&
        note(`These are the ${number(word.length)} commonest of ${number(distinct)}.`),
      html("input", { type: "search", placeholder: label, "aria-label": label, value: state.word, oninput }),
      show(state.word ?? ""),
    ];
  },
};
