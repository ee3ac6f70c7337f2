"""Options that several commands share. One that is left out is None, so the settings' default applies."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import click

from textcomb_workers.cluster import BROKER_VARIABLE, STORE_VARIABLE
from textcomb_workers.errors import InputError
from textcomb_workers.settings import RECIPES, Settings

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
FIGURE_FORMATS = (".png", ".svg", ".pdf")
PATH = click.Path(path_type=Path)


def together(*decorators: Decorator) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _setting(name: str, description: str, metavar: str | None = None) -> Decorator:
    """An option with the type or the choices, and the default, of this field of `Settings`."""
    kind = Settings.__annotations__[name]
    kind = click.Choice(list(filter(None, get_args(kind))), case_sensitive=False) if get_args(kind) else kind
    if (default := getattr(Settings, name)) is not None:
        description += f"  [default: {default}]"
    return click.option(f"--{name.replace('_', '-')}", metavar=metavar, type=kind, help=description)


def broker_option(required: bool = False, uses_store: bool = True) -> Decorator:
    """With --store, which a command that reads no blobs takes and ignores."""
    return together(
        click.option(
            "--broker",
            metavar="URL",
            envvar=BROKER_VARIABLE,
            show_envvar=True,
            required=required,
            help="The Redis that the workers use, such as redis://127.0.0.1:6379/0.",
        ),
        click.option(
            "--store",
            metavar="URL",
            envvar=STORE_VARIABLE,
            show_envvar=True,
            hidden=not uses_store,
            expose_value=uses_store,
            help="A folder that the workers share, or s3://BUCKET/PREFIX, for data that outgrows Redis.",
        ),
    )


def output_file_option(description: str) -> Decorator:
    formats = " The extension chooses the format: .csv, .tsv, .xlsx, .jsonl, .json or .parquet."
    return click.option(
        "-o", "--output", metavar="FILE", type=PATH, required=True, help=description + formats
    )


def figure_option(option: str, description: str) -> Decorator:
    def checked(context: click.Context, parameter: click.Parameter, path: Path | None) -> Path | None:
        if path and path.suffix.lower() not in FIGURE_FORMATS:
            raise InputError(f"{option} must end in {', '.join(FIGURE_FORMATS)}.")
        if path and not path.parent.is_dir():
            raise InputError(f"There is no folder {path.parent} for {option}. Make it first.")
        return path

    description += f", as {', '.join(FIGURE_FORMATS)}."
    return click.option(option, metavar="FILE", type=PATH, callback=checked, help=description)


inputs_argument = click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=PATH)
result_argument = click.argument("folder", metavar="OUT", type=PATH)
jobs_option = click.option("--jobs", metavar="N", type=int, help="Threads here.  [default: every core]")
clusters_option = click.option(
    "--clusters", metavar="K", type=int, help="The number of clusters.  [default: chosen from the data]"
)
clean_option = click.option(
    "--no-clean",
    "clean",
    flag_value=False,
    default=None,
    help="Use every character of a text: also its markup, links, signatures, footers and quotations.",
)
threshold_option = _setting("threshold", "The least score of a duplicate. Try 0.6 for records.", "T")
embeddings_option = click.option(
    "--embeddings", metavar="FILE.npy", type=PATH, help="A vector for each input row, joined to its words."
)

read_options = together(
    click.option(
        "--text-column", metavar="NAME", multiple=True, help="The column of texts; repeat to join several."
    ),
    click.option("--id-column", metavar="NAME", help="The column of ids.  [default: detected]"),
    click.option("--encoding", metavar="NAME", help="The files' text encoding.  [default: detected]"),
    click.option(
        "--per",
        metavar="UNIT",
        help="A document of plain text is a file, paragraph or line; of a chat, a message, conversation or "
        "day; of either, a number of words.",
    ),
    click.option("--sheet", metavar="NAME", help="The workbook's sheet.  [default: detected]"),
    click.option("--delimiter", metavar="C", help="A CSV file's separator, or tab.  [default: detected]"),
    click.option(
        "--header-row", metavar="N", type=int, help="The header's row, or 0 for none.  [default: detected]"
    ),
    click.option("--lenient", flag_value=True, default=None, help="Read what can be read of a damaged file."),
)

column_options = together(
    _setting("date_order", "Whether 07/10/2024 has its day or its month first, if no other date tells."),
    _setting("decimal", "What 1.234 has before its decimals, if no other number tells."),
)

spelling_options = together(
    click.option("--language", metavar="CODE", help="Such as en, es or pl.  [default: detected]"),
    click.option(
        "--corrections",
        metavar="FILE",
        type=PATH,
        help="An edited corrections.csv: overrides, adds and forbids.",
    ),
)

# Everything that `run` and `submit` both take.
job_options = together(
    read_options,
    column_options,
    click.option(
        "--label-column", metavar="NAME", help="Known classes: they score and colour the result only."
    ),
    clusters_option,
    click.option(
        "--map", metavar="ROWSxCOLS", help="The map's size in cells.  [default: follows the corpus]"
    ),
    _setting("neighbours", "Neighbours kept for each text.", "K"),
    click.option(
        "--all-pairs", metavar="T", type=float, help="Also list every pair scoring at least T; 0 for all."
    ),
    _setting("measure", "How two texts are scored."),
    _setting("terms", "Words, or character trigrams for names and short records."),
    click.option(
        "--fuzzy", metavar="P", type=float, help="Count words at least this alike as one, such as 0.75."
    ),
    click.option("--stop-words", metavar="FILE", type=PATH, help="More words to ignore."),
    clean_option,
    spelling_options,
    click.option("--no-correct", "correct", flag_value=False, default=None, help="Do not correct spelling."),
    threshold_option,
    embeddings_option,
    click.option(
        "--model",
        metavar="NAME",
        help="A sentence-embedding model: english (23 MB), a Hugging Face name or a folder.",
    ),
    click.option("--recipe", type=click.Choice(list(RECIPES)), help="The settings of one of the two papers."),
    _setting("row_scale", "Recipes v1 to v3: whether rows get unit length."),
    _setting("schedule", "Recipes v1 to v3: the learning rate."),
    click.option("--idf-floor", metavar="X", type=float, help="The least idf of a term."),
    _setting("seed", "Seeds the map.", "N"),
    _setting("partition", "Cut the ranges by equal work, or by equal rows."),
    click.option(
        "--cores", metavar="C", type=int, help="Ranges to cut.  [default: threads, or workers' slots]"
    ),
)

# How `run` and `fetch` write the result folder.
folder_options = together(
    click.option(
        "-o", "--output", metavar="OUT", type=PATH, required=True, help="The result folder to write."
    ),
    click.option("--overwrite", is_flag=True, help="Replace an earlier result there, keeping your edits."),
    click.option(
        "--no-report-texts",
        "report_texts",
        flag_value=False,
        default=True,
        help="Leave the texts out of report.html, for sharing.",
    ),
)
