"""How the commands that only read a result folder open it."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from textcomb.cli.terminal import say
from textcomb_workers.errors import JobFailed

if TYPE_CHECKING:
    from textcomb.result import Result


def open_result(folder: Path) -> "Result":
    """Names that were edited in clusters.csv go into the page and the picture on the way."""
    from textcomb.api import load

    result = load(folder)
    if result.origin and result.origin.is_behind:
        from textcomb.folder.snapshot import CLUSTERS
        from textcomb.folder.writing import change_result

        with suppress(JobFailed):  # the folder is read-only, or a writer is at work and will do it
            result = change_result(
                folder, lambda same: same, type(result), result, leave=[CLUSTERS], patience=0
            )
            say("report.html and map.png now show your edits.")
    return result
