"""run.json lists each file that textcomb wrote, with a checksum that tells it from an edit or damage."""

import json
import os
import re
from pathlib import Path
from typing import Any

from isal.isal_zlib import crc32

from textcomb_workers.errors import InputError

FORMAT = 2
RUN = "run.json"
HIDDEN = ".textcomb-"  # starts the name of whatever a writer keeps in the folder while it works
COMMITTED = f"{HIDDEN}committed"  # a whole new state of the folder, on its way into place
_FILE_NAME = re.compile(r"(model/)?\w[\w.-]*")


def parse(text: bytes, folder: Path) -> dict[str, Any] | None:
    """The contents of a run.json, or None if it is not a result's."""
    try:
        info = json.loads(text)
        if info["application"] == "textcomb" and info["format"] > FORMAT:
            raise InputError(
                f"{folder} was written by a newer textcomb (format {info['format']}). Upgrade to use it."
            )
        is_ours = info["application"] == "textcomb" and all(map(_FILE_NAME.fullmatch, info["files"].keys()))
    except (ValueError, KeyError, TypeError, AttributeError):
        return None
    return info if is_ours else None


def current(folder: Path, name: str) -> list[Path]:
    """Where a file of the latest state may be, in the order to look: a writer moves it from first to last."""
    return [folder / COMMITTED / name, folder / name]


def read_bytes(*places: Path) -> bytes:
    """The first of these files that exists, or nothing."""
    for path in places:
        try:
            return path.read_bytes()
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            continue
    return b""


def read_info(folder: Path) -> dict[str, Any] | None:
    """A result's run.json, or None if this is not a result."""
    return parse(read_bytes(*current(folder, RUN)), folder)


def as_json(info: dict[str, Any], files: dict[str, int]) -> bytes:
    whole = {"application": "textcomb"} | info | {"format": FORMAT, "files": dict(sorted(files.items()))}
    return (
        json.dumps(whole | {"checksum": own_checksum(whole)}, indent=1, ensure_ascii=False) + "\n"
    ).encode()


def own_checksum(info: dict[str, Any]) -> int:
    """Of run.json's values, however they are laid out."""
    return crc32(json.dumps({key: value for key, value in info.items() if key != "checksum"}).encode())


def checksum(path: Path) -> int:
    crc = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            crc = crc32(chunk, crc)
    return crc


def check_destination(folder: Path, overwrite: bool) -> None:
    """Refuse, before any work, a place that a result must not or cannot go."""
    if folder.is_dir() and read_info(folder):
        if not overwrite:
            raise InputError(f"{folder} already holds a result. Add --overwrite, or choose another folder.")
    elif folder.is_file() or (folder.is_dir() and any(map(_is_users, folder.iterdir()))):
        raise InputError(f"{folder} exists and is not a textcomb result. Choose a new or an empty folder.")
    nearest = next(place for place in (folder, *folder.absolute().parents) if place.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"Cannot write {folder}: {nearest} is not a folder that you may write to.")


def _is_users(path: Path) -> bool:
    return not path.name.startswith((HIDDEN, ".DS_Store"))
