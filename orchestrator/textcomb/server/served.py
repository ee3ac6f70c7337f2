"""A folder while it is served. The folder is the truth: other tabs and commands may change it at any time."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

from textcomb.folder.reading import read_result
from textcomb.folder.snapshot import CLUSTERS, stamp
from textcomb.folder.writing import change_result
from textcomb.results.data import ResultData
from textcomb.server.revision import Revision
from textcomb.server.search import Matches, WordIndex
from textcomb_workers.errors import TextcombError

PATIENCE = 20  # seconds to wait for a command that is changing the folder
REDRAW_DELAY = 1.5  # seconds after the last edit, when report.html and map.png are brought up to date
_REMEMBERED_QUERIES = 8

logger = logging.getLogger(__name__)


class ServedFolder:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._reading = threading.Lock()
        self._writing = threading.Lock()
        self._indexer = ThreadPoolExecutor(1)
        self._redraw: threading.Timer | None = None
        self._own_write = False
        result = read_result(folder, ResultData)
        self._revision = Revision(result, 0, self._searcher(result))

    def current(self) -> Revision:
        """While this server writes, the folder's stamp tells nothing new."""
        with self._reading:
            known = self._revision.result
            if not self._own_write and known.origin and known.origin.stamp != stamp(self.folder):
                self._take_up(read_result(self.folder, ResultData))
            return self._revision

    def edit(self, change: Callable[[ResultData], ResultData]) -> Revision:
        """The tables are written now. The page and the picture take longer, and follow after a pause."""
        with self._writing:
            self._write(change, draw=False)
            if self._redraw:
                self._redraw.cancel()
            self._redraw = threading.Timer(REDRAW_DELAY, self._catch_up)
            self._redraw.daemon = True
            self._redraw.start()
            return self._revision

    def close(self) -> None:
        if self._redraw:
            self._redraw.cancel()
            self._catch_up()
        self._indexer.shutdown(cancel_futures=True)

    def _catch_up(self) -> None:
        with self._writing:
            try:
                origin = self.current().result.origin
                if origin and origin.is_behind:
                    self._write(lambda same: same, draw=True)
            except TextcombError as error:
                logger.warning("report.html and map.png lack the last edit. %s", error)

    def _write(self, change: Callable[[ResultData], ResultData], draw: bool) -> None:
        known = self.current().result

        def noting(result: ResultData) -> ResultData:
            self._own_write = True  # the folder's lock is held from here on
            return change(result)

        try:
            leave = [CLUSTERS] * draw  # it may be open in a spreadsheet, and is up to date
            result = change_result(self.folder, noting, ResultData, known, draw, leave, PATIENCE)
            with self._reading:
                if draw and result.documents is known.documents:  # the same map, so no page need reload
                    self._revision.result = result
                else:
                    self._take_up(result)
        finally:
            self._own_write = False

    def _take_up(self, result: ResultData) -> None:
        earlier = self._revision
        same_rows = result.large_tables["input"] is earlier.result.large_tables["input"]
        same_rows = same_rows or (
            result.texts.equals(earlier.result.texts)
            and result.corrections.equals(earlier.result.corrections)
            and result.documents["id"].equals(earlier.result.documents["id"])
        )
        self._revision = Revision(
            result, earlier.number + 1, earlier.find if same_rows else self._searcher(result)
        )

    def _searcher(self, result: ResultData) -> Callable[[str], Matches]:
        """The index is built in the background. Only a search that comes sooner waits for it."""
        index = self._indexer.submit(WordIndex, result)
        return lru_cache(_REMEMBERED_QUERIES)(lambda query: index.result().find(query))
