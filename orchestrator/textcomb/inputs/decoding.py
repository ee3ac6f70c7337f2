"""Bytes in any encoding to UTF-8, in chunks, in whole lines or all at once."""

import codecs
import re
import struct
from collections.abc import Iterable, Iterator

import pyarrow as pa

from textcomb.inputs import limits
from textcomb.inputs.notes import Notes
from textcomb.inputs.source import ReadOptions
from textcomb_workers.errors import InputError

# What spreadsheets and editors save. The rarer code pages would win on a stray accent or two.
_ENCODINGS = [
    *(f"cp{page}" for page in (*range(1250, 1258), 874, 932, 949, 850)),
    *("gb18030", "big5", "euc_jp", "mac_roman", "utf-8", "utf-8-sig"),
    *(f"utf-{bits}{order}" for bits in (16, 32) for order in ("", "-le", "-be")),
]
_WESTERN_LEAD = 2  # cp1252 is by far the commonest, so it takes the near ties
_SIGN_IN_A_WORD = re.compile(r"(?<=[^\W\d_])[¡-©«-³µ¶¸¹»-¿×÷˘-˝†‡‰∀-◊](?=[^\W\d_])")


class NotText(InputError):
    """The file is binary."""


def utf8_chunks(chunks: Iterable[bytes], name: str, options: ReadOptions, notes: Notes) -> Iterator[bytes]:
    """Without a byte-order mark. A chunk may end inside a character."""
    encoding = _checked(options.encoding) if options.encoding else None
    decoder = None
    offset = 0
    for chunk in chunks:
        # The encoding is settled at the first chunk that is not plain ASCII, however late that comes.
        if decoder is None and (encoding or not chunk.isascii() or (not offset and b"\0" in chunk[:64])):
            encoding = encoding or _detect(chunk, name, notes)
            decoder = codecs.getincrementaldecoder(encoding)("replace" if options.lenient else "strict")
        converted = chunk
        if decoder and encoding == "utf-8" and not options.lenient and (lines := _valid_lines(chunk)):
            _decode(decoder, chunk[: lines.start], name, encoding, offset)
            _decode(decoder, chunk[lines.stop :], name, encoding, offset + lines.stop)
        elif decoder:
            text = _decode(decoder, chunk, name, str(encoding), offset)
            if options.lenient:
                notes.count("Unreadable characters, shown as \ufffd", text.count("\ufffd"), name)
            if options.lenient or encoding != "utf-8":
                converted = text.encode(errors="replace")
        yield converted if offset else converted.removeprefix(codecs.BOM_UTF8)
        offset += len(chunk)
    if decoder:
        _decode(decoder, b"", name, str(encoding), offset)


def _valid_lines(chunk: bytes) -> range | None:
    """From the first line break to the last, if that is UTF-8. Arrow checks faster than Python decodes."""
    lines = range(chunk.find(b"\n") + 1, chunk.rfind(b"\n") + 1)
    ends = pa.py_buffer(struct.pack("=2q", lines.start, lines.stop))
    try:
        pa.Array.from_buffers(pa.large_string(), 1, [None, ends, pa.py_buffer(chunk)]).validate(full=True)
    except pa.ArrowInvalid:
        return None
    return lines


def _checked(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except LookupError:
        raise InputError(f"--encoding {encoding!r} is unknown. Try utf-8, utf-16 or cp1252.") from None
    return codecs.lookup(encoding).name


def _detect(chunk: bytes, name: str, notes: Notes) -> str:
    text, whole = codecs.utf_8_decode(chunk, "ignore", len(chunk) < limits.BATCH_BYTES)
    valid = len(text.encode())
    if b"\0" not in chunk[:64] and whole - valid <= valid - len(text):
        return "utf-8"  # perhaps damaged, which the decoder will report

    import chardet

    wide = b"\0" in chunk[:4096] or chunk.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    telling = (cell for cell in re.split(rb"[,;\t\r\n]", chunk) if not cell.isascii())
    sample = chunk if wide else b" ".join(telling)
    guesses = chardet.detect_all(sample, True, include_encodings=_ENCODINGS, compat_names=False)
    best = max(guesses, key=lambda guess: guess["confidence"] * _plausibility(guess["encoding"], sample))
    encoding = best["encoding"]
    if encoding is None:
        raise NotText(f"{name} is not text, or any format that textcomb reads. Save it as CSV or plain text.")
    if not wide:
        notes.count(f"Files read as {encoding} (--encoding sets another)", first=name)
    return _checked(encoding)


def _plausibility(encoding: str | None, sample: bytes) -> float:
    """A few Polish words among English ones pass for Western text, but for signs in place of letters."""
    text = sample[:20_000].decode(encoding or "ascii", "ignore")
    accents = len(text) - len(text.encode("ascii", "ignore"))
    sound = 1 - len(_SIGN_IN_A_WORD.findall(text)) / max(accents, 1)
    return sound**4 * (_WESTERN_LEAD if encoding == "cp1252" else 1)


def _decode(decoder: codecs.IncrementalDecoder, chunk: bytes, name: str, encoding: str, offset: int) -> str:
    try:
        return decoder.decode(chunk, final=not chunk)
    except UnicodeDecodeError as error:
        near = error.object[max(error.start - 30, 0) : error.end + 10].decode(encoding, "replace")
        raise InputError(
            f"{name} is not valid {encoding} at byte {offset + error.start:,}, near {near!r}. Name its "
            "encoding with --encoding, or add --lenient to replace the bytes that cannot be read."
        ) from None


def line_blocks(chunks: Iterable[bytes], name: str) -> Iterator[bytes]:
    """The same bytes, cut only after line breaks. The last block gains one if it has none."""
    rest = b""
    for chunk in chunks:
        end = chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1
        if end:
            yield b"".join((rest, memoryview(chunk)[:end]))
            rest = chunk[end:]
        else:
            rest += chunk
            limits.check_document(len(rest), f"A line of {name}")
    if rest:
        yield rest + b"\n"


def whole_text(chunks: Iterable[bytes], name: str, limit: int = limits.WHOLE_FILE_BYTES) -> str:
    content = bytearray()
    for chunk in chunks:
        content += chunk
        if len(content) > limit:
            raise InputError(
                f"{name} is over {limit >> 20:,} MB, the limit for a file read in one piece. Split it."
            )
    return content.decode()


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
