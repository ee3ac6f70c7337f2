"""How large an input may be. docs/inputs.md explains each limit."""

from textcomb_workers.errors import InputError

BATCH_BYTES = 4 << 20
BATCH_ROWS = 50_000
DOCUMENT_BYTES = 64 << 20  # also a line, or a row of a table
WHOLE_FILE_BYTES = 1 << 30  # for what cannot be streamed: a chat log, a JSON object
COLUMNS = 4096
SHEET_CELLS = 100_000_000
EXPANSION = 200  # times the stored size...
FREE_EXPANSION_BYTES = 256 << 20  # ...once this much has come out


def check_document(size: int, where: str) -> None:
    if size > DOCUMENT_BYTES:
        raise InputError(f"{where} is over {DOCUMENT_BYTES >> 20} MB, the limit for one document. Split it.")


def check_columns(count: int, where: str) -> None:
    if count > COLUMNS:
        raise InputError(f"{where} has more than {COLUMNS:,} columns, the limit. Keep only those you need.")


def check_expansion(expanded: int, stored: int, name: str) -> None:
    if expanded > max(FREE_EXPANSION_BYTES, EXPANSION * stored):
        raise InputError(
            f"{name} expands to more than {EXPANSION} times its size, the limit for compressed files. "
            "If you trust it, unpack it and give what is inside."
        )
