"""The places that --store can name: a folder, or a prefix in an S3 bucket. No message shows a key."""

import errno
import logging
import mmap
import os
import re
import stat
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import parse_qsl, unquote

import pyarrow as pa
from pyarrow import fs

from textcomb_workers.engine.codec import MAPPED_BYTES
from textcomb_workers.errors import BrokerError

CONNECT_SECONDS = 5
STALLED_SECONDS = 20  # a request that moves no byte for this long is made again
RETRY_SECONDS = 0.5

_PUBLIC = stat.S_ISVTX | stat.S_IWOTH
_S3_URL = re.compile(
    r"s3://(?:(?P<key>[^:/@?]+):(?P<secret>.+)@)?(?P<bucket>[\w.-]+)(?P<prefix>/[^?]*)?(?:\?(?P<query>.*))?"
)
_S3_OPTIONS = {"endpoint_override", "scheme", "region", "tls_ca_file_path"}
# What an error means, by a piece of its text: the system's words, or the S3 client's.
_PASSING = re.compile(
    r"NETWORK_CONNECTION|SLOW_DOWN|THROTTLING|TIMEOUT|SERVICE_UNAVAILABLE|INTERNAL_FAILURE"
    r"|HTTP status (429|50[0234])|Stale file handle|timed out|Input/output error|not connected"
)
_REMEDIES = {
    r"No space left|[Qq]uota|StorageFull|HTTP status 507|File too large": (
        "It is full. Make room with `textcomb jobs` and `textcomb delete JOB`, or give it more."
    ),
    r"ACCESS|SIGNATURE|HTTP status 40[13]": (
        "Check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. They must list, read, write and delete there."
    ),
    r"NO_SUCH_BUCKET": "Create the bucket first.",
    r"Permission denied|Read-only": "The workers and the client must all be able to write there.",
    _PASSING.pattern: "Check that it is running, and that this machine can reach it.",
}

Reply = TypeVar("Reply")

log = logging.getLogger(__name__)


class StoreError(BrokerError):
    """The store cannot be used, or is not the job's."""


def locate(url: str | os.PathLike[str], outage_seconds: float = 0) -> "Location":
    text = os.fspath(url).strip()
    if text.startswith("s3://"):
        return Bucket(text, outage_seconds)
    if text.startswith("file://"):
        text = fs.FileSystem.from_uri(text)[1] if text.startswith("file:///") else ""
    if not text or re.search(r"\w{2,}:/", text):  # a URL in quotes would become a folder named with its keys
        raise StoreError("--store must be a folder's path, or a URL such as s3://BUCKET/PREFIX.")
    return Folder(Path(text).expanduser().absolute(), outage_seconds)


class Location(ABC):
    """Paths are relative to it. A missing file is a FileNotFoundError, and any other failure a StoreError."""

    piece_bytes = sys.maxsize  # the most that one file holds

    def __init__(self, files: fs.FileSystem, root: str, address: str, outage_seconds: float) -> None:
        self.files, self.root, self.address, self.outage_seconds = files, root, address, outage_seconds

    def write(self, path: str, contents: Sequence[memoryview]) -> None:
        try:
            self._call(self._write, path, contents)
        except FileNotFoundError:
            raise StoreError(
                f"The job's folder cannot be made in {self.address}, or has gone from it. "
                "Check --store, and submit the job again."
            ) from None

    def read(self, path: str, offset: int, size: int) -> memoryview:
        data = self._call(self._read, path, offset, size)
        if len(data) < size:
            raise FileNotFoundError(errno.ENOENT, "cut short", path)
        return data

    def exists(self, path: str) -> bool:
        return self._call(self.files.get_file_info, f"{self.root}/{path}").is_file

    def entries(self, path: str = "", recursive: bool = False) -> list[fs.FileInfo]:
        selector = fs.FileSelector(
            f"{self.root}/{path}".rstrip("/"), allow_not_found=True, recursive=recursive
        )
        return self._call(self.files.get_file_info, selector)

    def delete(self, path: str, is_folder: bool = True, patient: bool = True) -> None:
        remove = self.files.delete_dir if is_folder else self.files.delete_file
        with suppress(FileNotFoundError):
            self._call(remove, f"{self.root}/{path}", patient=patient)

    @abstractmethod
    def _write(self, path: str, contents: Sequence[memoryview]) -> None: ...

    @abstractmethod
    def _read(self, path: str, offset: int, size: int) -> memoryview: ...

    def _call(self, action: Callable[..., Reply], *arguments: Any, patient: bool = True) -> Reply:
        """Repeats an action through an outage of up to `outage_seconds`."""
        began, warned = time.monotonic(), False
        while True:
            try:
                return action(*arguments)
            except FileNotFoundError:
                raise
            except OSError as error:
                if error.errno == errno.ENOMEM:
                    raise MemoryError from error
                if "NO_SUCH_KEY" in str(error):
                    raise FileNotFoundError from None
                explained, may_pass = self._explained(error), _PASSING.search(str(error))
            if not (may_pass and patient) or time.monotonic() - began >= self.outage_seconds:
                raise explained
            if not warned:
                log.warning("Waiting for the store. %s", explained)
            warned = True
            time.sleep(RETRY_SECONDS)

    def _explained(self, error: OSError) -> StoreError:
        reason = (error.strerror or str(error)).rpartition("AWS Error ")[2].partition(" (Request ID")[0]
        remedy = next((text for sign, text in _REMEDIES.items() if re.search(sign, reason)), "Check --store.")
        return StoreError(f"The store {self.address} failed ({reason.rstrip('.')}). {remedy}")


class Folder(Location):
    def __init__(self, path: Path, outage_seconds: float) -> None:
        super().__init__(fs.LocalFileSystem(), path.as_posix(), str(path), outage_seconds)

    def map(self, path: str, offset: int, size: int) -> memoryview:
        """Copy-on-write. Few bytes are read instead, since a mapping holds a file descriptor."""
        return (
            self.read(path, offset, size)
            if size <= MAPPED_BYTES
            else self._call(self._map, path, offset, size)
        )

    def _map(self, path: str, offset: int, size: int) -> memoryview:
        before = offset % mmap.ALLOCATIONGRANULARITY
        with Path(self.root, path).open("rb") as file:
            if os.fstat(file.fileno()).st_size < offset + size:
                raise FileNotFoundError(errno.ENOENT, "cut short", path)
            mapped = mmap.mmap(file.fileno(), before + size, access=mmap.ACCESS_COPY, offset=offset - before)
        return memoryview(mapped)[before:]

    def _read(self, path: str, offset: int, size: int) -> memoryview:
        data = memoryview(pa.allocate_buffer(size)).cast("B")
        with Path(self.root, path).open("rb") as file:
            file.seek(offset)
            return data[: file.readinto(data)]

    def _write(self, path: str, contents: Sequence[memoryview]) -> None:
        """New folders are as open as the store's own, so that whoever may write there may also sweep.

        But a store such as /tmp is open to strangers, so there they are private.
        """
        root, folder = Path(self.root), Path(self.root, path).parent
        if folder.parent == root:  # a new job's
            root.mkdir(0o700, parents=True, exist_ok=True)
        with suppress(FileExistsError):
            folder.mkdir()  # never its parents: the job may have been deleted
            with suppress(OSError):  # some network file systems have no modes
                mode = stat.S_IMODE(root.stat().st_mode)
                folder.chmod(0o700 if mode & _PUBLIC == _PUBLIC else mode & ~stat.S_ISVTX)
        with Path(self.root, path).open("wb") as file:
            file.writelines(contents)
            file.flush()
            os.fsync(file.fileno())  # the ledger's commit must not outlast the bytes


class Bucket(Location):
    # Arrow sends up to 10 MiB in one request. More would be a multipart upload, whose parts a killed worker
    # would leave behind where no listing shows them.
    piece_bytes = 8 << 20

    def __init__(self, url: str, outage_seconds: float) -> None:
        parts = _S3_URL.fullmatch(url)
        options: dict[str, Any] = dict(parse_qsl(parts["query"] or "")) if parts else {}
        if (
            not parts
            or options.keys() - _S3_OPTIONS
            or options.get("scheme", "http") not in ("http", "https")
        ):
            raise StoreError(
                "An S3 store must be a URL such as s3://BUCKET/PREFIX?endpoint_override=http://HOST:9000. "
                f"Its options are {', '.join(sorted(_S3_OPTIONS))}. "
                "Give the keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
            )
        if region := _variable("AWS_REGION", "AWS_DEFAULT_REGION"):
            options.setdefault("region", region)
        root = parts["bucket"] + unquote(parts["prefix"] or "").rstrip("/")
        root = re.sub("/+", "/", root)  # Arrow refuses an empty name
        address = f"s3://{root}"
        if endpoint := options.get("endpoint_override") or _variable(
            "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"
        ):
            options = {"region": "us-east-1"} | options | {"endpoint_override": endpoint}
            address += f" at {endpoint.rpartition('@')[2]}"
        if parts["key"]:
            options |= {"access_key": unquote(parts["key"]), "secret_key": unquote(parts["secret"])}
        files = fs.S3FileSystem(
            allow_delayed_open=True,
            background_writes=False,
            connect_timeout=CONNECT_SECONDS,
            request_timeout=STALLED_SECONDS,
            retry_strategy=fs.AwsStandardS3RetryStrategy(max_attempts=1),
            **options,
        )
        super().__init__(files, root, address, outage_seconds)
        self._opened = lru_cache(4096)(files.open_input_file)  # opening costs a request, and holds nothing

    def _read(self, path: str, offset: int, size: int) -> memoryview:
        return memoryview(self._opened(f"{self.root}/{path}").read_at(size, offset))

    def _write(self, path: str, contents: Sequence[memoryview]) -> None:
        with self.files.open_output_stream(f"{self.root}/{path}", compression=None) as file:
            file.writelines(contents)


def _variable(*names: str) -> str | None:
    return next(filter(None, map(os.environ.get, names)), None)
