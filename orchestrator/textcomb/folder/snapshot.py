"""The files of one state of a folder, whatever a writer does meanwhile. A reader takes no lock."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from isal.isal_zlib import crc32

from textcomb.folder.manifest import RUN, current, own_checksum, parse, read_bytes
from textcomb_workers.engine import codec
from textcomb_workers.errors import InputError

CLUSTERS = "clusters.csv"


@dataclass(frozen=True)
class Snapshot:
    folder: Path
    stamp: str
    info: dict[str, Any]  # run.json, less its bookkeeping
    checksums: dict[str, int | None]  # format 1 has none for its model
    contents: dict[str, memoryview]  # of the model and the Parquet tables; large files are mapped
    clusters: bytes  # clusters.csv, which is the user's to edit

    @classmethod
    def of(cls, folder: Path) -> "Snapshot":
        """Opens every file, and starts again if a writer committed before the last was open."""
        while True:
            text = read_bytes(*current(folder, RUN))
            info = parse(text, folder)
            if info is None:
                raise InputError(
                    f"{folder} is not a textcomb result, or its {RUN} is damaged. "
                    "Give the folder that `textcomb run -o` wrote."
                )
            contents: dict[str, memoryview] = {}
            for name in info["files"]:
                for path in (
                    current(folder, name) if name.startswith("model/") or name.endswith(".parquet") else ()
                ):
                    with suppress(FileNotFoundError):
                        contents[name] = codec.file_bytes(path)
                        break
            clusters = read_bytes(*current(folder, CLUSTERS))
            if read_bytes(*current(folder, RUN)) == text:
                break
        if (info["format"] > 1 or "checksum" in info) and own_checksum(info) != info.pop("checksum", None):
            raise damaged(folder, f"{RUN} is not as it was written")
        return cls(folder, _stamp(text, clusters), info, info.pop("files"), contents, clusters)

    def verified(self, name: str) -> memoryview:
        """A file's bytes, if they are the ones that were written."""
        if name not in self.contents:
            raise damaged(self.folder, f"{name} is missing")
        if self.checksums[name] not in (None, crc32(self.contents[name])):
            raise damaged(self.folder, f"{name} is not as it was written")
        return self.contents[name]

    @contextmanager
    def decoding(self) -> Iterator[None]:
        """Turns whatever a decoder raises on bad bytes into one message."""
        try:
            yield
        except (InputError, MemoryError):
            raise
        except Exception as error:
            raise damaged(self.folder, str(error)) from error


def stamp(folder: Path) -> str:
    """Changes whenever the result in a folder does, also by an edit of clusters.csv."""
    return _stamp(*(read_bytes(*current(folder, name)) for name in (RUN, CLUSTERS)))


def damaged(folder: Path, how: str) -> InputError:
    return InputError(f"The result in {folder} is damaged ({how}). Copy it again, or rerun it.")


def _stamp(run: bytes, clusters: bytes) -> str:
    return f"{crc32(run):08x}{crc32(clusters):08x}"
