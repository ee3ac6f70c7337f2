"""run.json's list of the files that textcomb wrote, which tells them from the user's files and edits."""

import json
import os
import zlib
from pathlib import Path
from typing import Any

from textcomb_workers.errors import InputError

FORMAT = 2
RUN = "run.json"
STAGING = ".textcomb-partial-"  # files are written in a hidden folder of this name, then moved


def read_info(folder: Path) -> dict[str, Any] | None:
    """A result's run.json, or None if this is not a result."""
    try:
        info = json.loads((folder / RUN).read_bytes())
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, ValueError):
        return None
    if not isinstance(info, dict) or info.get("application") != "textcomb":
        return None
    if info["format"] > FORMAT:
        raise InputError(
            f"{folder} was written by a newer textcomb (format {info['format']}). Upgrade to use it."
        )
    return info


def write_info(staged: Path, info: dict[str, Any], untouched: dict[str, int | None]) -> None:
    """Write run.json, listing the files beside it and the `untouched` ones that they will join."""
    files = untouched | {name: checksum(staged, name) for name in files_in(staged)}
    whole = {"application": "textcomb"} | info | {"format": FORMAT, "files": dict(sorted(files.items()))}
    (staged / RUN).write_text(json.dumps(whole, indent=1, ensure_ascii=False) + "\n", "utf-8")


def files_in(folder: Path) -> list[str]:
    """The files at the top of a folder and in its model/."""
    paths = [*folder.glob("*"), *folder.glob("model/*")]
    return sorted(path.relative_to(folder).as_posix() for path in paths if path.is_file())


def checksum(folder: Path, name: str) -> int | None:
    """A CRC-32 of each file that a person might edit: all but the model."""
    if name.startswith("model/"):
        return None
    crc = 0
    with (folder / name).open("rb") as file:
        while chunk := file.read(1 << 20):
            crc = zlib.crc32(chunk, crc)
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
    return not path.name.startswith((STAGING, ".DS_Store"))
