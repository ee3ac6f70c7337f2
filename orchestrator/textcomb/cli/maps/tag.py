"""`textcomb tag`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from textcomb.cli import options as shared
from textcomb.cli.display import progress_display
from textcomb.cli.terminal import show, show_table

if TYPE_CHECKING:
    from textcomb.result import Result

MOST_THEMES_SHOWN, MOST_CLUSTERS_SHOWN = 40, 5
QUOTE_LENGTH = 35  # of a theme's surest quotes, the one shown has about this many characters


@click.command()
@shared.result_argument
@click.option(
    "--themes",
    metavar="FILE",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A table with theme, and keywords or example or both.  [default: the map's clusters]",
)
@click.option("--one", is_flag=True, help="Give each text exactly one theme, its best.")
@shared.jobs_option
@shared.broker_option()
def tag(folder: Path, **options: Any) -> None:
    """Give each text none, one or several themes, with the words that earned each.

    The tags go into themes.parquet. The report, export, trends, assign and update carry them from then on.
    """
    from textcomb.api import edit

    with progress_display() as listener:
        result = edit(folder, lambda result: result.tag(progress=listener, **options))
    _summarise(result)
    show(f"Written to {folder / 'themes.parquet'}. For a workbook: textcomb export {folder} -o summary.xlsx")


def _summarise(result: "Result") -> None:
    import numpy as np
    import pyarrow.compute as pc

    from textcomb.results.themes.counts import Mentions
    from textcomb_workers.themes.data import CODE_FRAME

    mentions = Mentions.of(result)
    assert mentions
    frame = result.model.load(CODE_FRAME)
    sizes, texts, untagged = mentions.sizes.tolist(), int(mentions.counted.sum()), len(mentions.untagged)
    several = int((mentions.per_row > 1).sum())
    show(f"Of {texts:,} texts, {texts - untagged:,} have a theme and {several:,} have several.")
    found = sorted(filter(sizes.__getitem__, range(len(sizes))), key=lambda theme: -sizes[theme])
    rows, worth = [], 1000 * mentions.score - abs(pc.utf8_length(mentions.quote).to_numpy() - QUOTE_LENGTH)
    for theme in found[:MOST_THEMES_SHOWN]:
        quote = mentions.quote[int(np.where(mentions.theme == theme, worth, -np.inf).argmax())].as_py()
        rows.append([mentions.names[theme], sizes[theme], f"{sizes[theme] / texts:.1%}", quote])
    if rows:
        show_table(["theme", "texts", "share", "for example"], rows)
    if len(found) > MOST_THEMES_SHOWN:
        show(f"And {len(found) - MOST_THEMES_SHOWN:,} smaller themes.")
    if empty := [name for name, size in zip(mentions.names, sizes, strict=True) if not size]:
        show(f"Found nothing: {', '.join(empty)}. Check the keywords, or add an example.")
    supported = {*mentions.theme[mentions.score == 1].tolist(), *frame.examples.theme.tolist()}
    if guessed := [mentions.names[theme] for theme in found if theme not in supported]:
        show(f"No keyword matched: {', '.join(guessed)}. Their counts are guesses, so add an example.")
    if missed := mentions.untagged_clusters(result)[:MOST_CLUSTERS_SHOWN]:
        show(f"Texts without a theme: {untagged:,}. They are mostly about:")
        rows = [[one.name, one.texts, f"{one.share:.0%}"] for one in missed]
        show_table(["cluster", "texts", "of its texts"], rows)
