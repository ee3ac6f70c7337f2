"""A file in any encoding as UTF-8: in chunks, in whole lines or all at once."""

import codecs
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice

from textcomb.inputs import limits
from textcomb.inputs.files.file import File
from textcomb_workers.errors import InputError

# What spreadsheets and editors save. The rarer code pages would win on a stray accent or two.
_ENCODINGS = [
    *(f"cp{page}" for page in (*range(1250, 1258), 874, 932, 949, 850)),
    *("latin-1", "gb18030", "big5", "euc_jp", "mac_roman", "utf-8", "utf-8-sig"),
    *(f"utf-{bits}{order}" for bits in (16, 32) for order in ("", "-le", "-be")),
]
# Mail programs name the standard, and write Microsoft's extension of it.
_SUPERSETS = {
    "iso-8859-1": "cp1252",
    "us-ascii": "cp1252",
    "gb2312": "gb18030",
    "shift_jis": "cp932",
    "ks_c_5601-1987": "cp949",
}
_SAMPLE_BYTES, _SAMPLE_LINES = 16 << 10, 60


class NotText(InputError):
    """The file is binary."""


class TextFile:
    """A file that is open as text. It can be read once, and `head` shows its start beforehand."""

    def __init__(self, file: File, raw_chunks: Iterable[bytes] | None = None) -> None:
        self.file, self.name, self.options, self.notes = file, file.name, file.options, file.notes
        chunks = _utf8_chunks(file, raw_chunks or file.raw_chunks())
        first, *following = list(islice(chunks, 2)) or [b""]
        self.is_long = bool(following)  # there is more than `head`
        self.head = first.removeprefix(codecs.BOM_UTF8)
        self.has_byte_order_mark = len(first) > len(self.head)
        self.chunks = chain([self.head], following, chunks)  # one may end inside a character

    @cached_property
    def first_lines(self) -> list[str]:
        """Enough to recognise a format by, without the blank ones."""
        sample = unix_lines(self.head[:_SAMPLE_BYTES].decode(errors="ignore")).split("\n")
        return [line for line in sample if line.strip()][:_SAMPLE_LINES]

    def blocks(self) -> Iterator[bytes]:
        """The content, cut only after line breaks. The last block gains one if it has none."""
        rest = b""
        for chunk in self.chunks:
            if end := chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1:
                yield b"".join((rest, memoryview(chunk)[:end]))
                rest = chunk[end:]
            else:
                rest += chunk
                limits.check_document(len(rest), f"A line of {self.name}")
        if rest:
            yield rest + b"\n"

    def line_lists(self) -> Iterator[list[str]]:
        """The lines of each block, without their line breaks."""
        return (unix_lines(block.decode()).split("\n")[:-1] for block in self.blocks())

    def whole(self, limit: int = limits.WHOLE_FILE_BYTES) -> str:
        content = bytearray()
        for chunk in self.chunks:
            content += chunk
            if len(content) > limit:
                raise InputError(
                    f"{self.name} is over {limit >> 20:,} MB, the limit for a file read in one piece. "
                    "Split it."
                )
        return content.decode()


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def decode_piece(raw: bytes, declared: str | None, file: File) -> str:
    """Part of a file that names its own encoding, as in mail. The name may be missing, unknown or wrong."""
    named = (_SUPERSETS.get(declared or "", declared), file.options.encoding)
    # Other encodings are hardly ever valid UTF-8, except those that keep to the bytes of ASCII.
    for encoding in filter(None, (*named, "utf-8") if raw.isascii() else ("utf-8", *named)):
        with suppress(LookupError, ValueError):
            return raw.decode(encoding)
    with suppress(NotText):
        return raw.decode("utf-8" if _is_mostly_utf8(raw) else _detect(file, raw), "replace")
    return raw.decode(errors="replace")


def _utf8_chunks(file: File, chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The encoding is settled at the first chunk that is not plain ASCII, however late that comes."""
    encoding, lenient, decoder, offset = file.options.encoding, file.options.lenient, None, 0
    for chunk in chain(chunks, [b""]):
        wide = not offset and b"\0" in chunk[:64]  # UTF-16 and UTF-32 pad ASCII with zeros
        if decoder is None and (encoding or wide or not chunk.isascii()):
            encoding = encoding or ("utf-8" if not wide and _is_mostly_utf8(chunk) else _detect(file, chunk))
            decoder = codecs.getincrementaldecoder(encoding)("replace" if lenient else "strict")
        try:
            text = decoder.decode(chunk, final=not chunk) if decoder else None
        except UnicodeDecodeError as error:
            near = error.object[max(error.start - 30, 0) : error.end + 10].decode(str(encoding), "replace")
            raise InputError(
                f"{file.name} is not valid {encoding} at byte {offset + error.start:,}, near {near!r}. Name "
                "its encoding with --encoding, or add --lenient to replace the bytes that cannot be read."
            ) from None
        offset += len(chunk)
        if text is not None and (lenient or encoding != "utf-8"):
            replaced = text.count("\ufffd") if lenient else 0
            file.notes.count("Unreadable characters, shown as \ufffd", replaced, file.name)
            chunk = text.encode(errors="replace")
        if chunk:
            yield chunk


def _is_mostly_utf8(chunk: bytes) -> bool:
    """UTF-8 with a few bad bytes is a damaged file, to be reported, and not some other encoding."""
    text, examined = codecs.utf_8_decode(chunk, "ignore", len(chunk) < limits.BATCH_BYTES)
    valid = len(text.encode())
    return examined - valid <= valid - len(text)  # bad bytes, against the extra bytes of good characters


def _detect(file: File, chunk: bytes) -> str:
    import chardet

    if b"\0" not in chunk:  # many lines of English would outvote a few of Polish
        chunk = b"\n".join(line for line in chunk.splitlines() if not line.isascii())
    encoding = chardet.detect(
        chunk, max_bytes=len(chunk), include_encodings=_ENCODINGS, prefer_superset=True, compat_names=False
    )["encoding"]
    if encoding is None:
        raise NotText(
            f"{file.name} is not text, or any format that textcomb reads. Save it as CSV or plain text."
        )
    if not encoding.startswith("utf"):
        file.notes.count(f"Files read as {encoding} (--encoding sets another)", first=file.name)
    return encoding
