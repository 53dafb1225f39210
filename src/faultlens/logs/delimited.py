"""Cut delimited text into rows, and find those with the wrong number of cells.

polars would pad a short row, and let one stray quote swallow the lines after it. So rows are
framed here, a block at a time, and polars sees only whole ones.
"""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import charset_normalizer
import numpy as np

from faultlens.errors import InputError
from faultlens.logs.sources import Source

MAX_LINE = 1 << 20
MAX_LINES_IN_CELL = 50
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "latin_1"]
SEPARATORS = ",;\t|"
NEWLINE, QUOTE = ord("\n"), ord('"')
UNIT_SEPARATOR = 0x1F  # stands between cells once their quotes are gone

_separators: dict[str, str] = {}


@dataclass
class Block:
    """Whole rows of UTF-8 text without quotes."""

    text: bytes
    separator: str
    ends: np.ndarray  # the position of each row's newline
    lines: np.ndarray  # the line of the file on which each row starts

    def rows(self, limit: int) -> list[list[str]]:
        """The first rows, as cells."""
        text = self.text[: self.ends[:limit][-1]].decode()
        return [list(map(str.strip, row.split(self.separator))) for row in text.split("\n")]

    def row(self, index: int) -> bytes:
        """One row as it is written."""
        return self.text[self.ends[index - 1] + 1 if index else 0 : self.ends[index]]

    def widths(self) -> np.ndarray:
        """The number of cells in each row."""
        return _count_per_row(self.text, ord(self.separator), self.ends) + 1

    def only(self, wanted: np.ndarray) -> bytes:
        """The text of the rows in a mask."""
        starts = np.append(0, self.ends + 1)
        edges = np.flatnonzero(np.diff(wanted, prepend=False, append=False))
        return b"".join(self.text[a:b] for a, b in starts[edges].reshape(-1, 2).tolist())


def detect_encoding(source: Source) -> str:
    """The encoding, from the first 8 kB."""
    with source.open() as stream:
        head = stream.read(8192)
    if len(head) == 8192 and b"\0" not in head[:8]:
        head = head.rstrip(bytes(range(128, 256)))  # a character that the cut may have split
    # The threshold lets through a head with a garbled line in it.
    matches = charset_normalizer.from_bytes(head, cp_isolation=ENCODINGS, threshold=10)
    # The ranking judges prose, which logs are not. Bytes are hardly ever UTF-8 by chance.
    best = max(
        matches, key=lambda m: m.encoding == "utf_8" and m.multi_byte_usage > 0, default=None
    )
    if best is None:
        raise InputError(f"{source} is not text in a known encoding. Set `encoding`.")
    return codecs.lookup(best.encoding).name


def detect_separator(text: bytes) -> str:
    """The separator, from the first lines. A space stands for runs of blanks."""
    filled = filter(bytes.strip, text[: 1 << 16].splitlines())
    lines = [line.decode(errors="replace") for line in islice(filled, 200)]
    if not lines:
        return ","
    if declared := re.fullmatch(r'"?sep=(.)"?', lines[0], re.IGNORECASE):  # Excel's own hint
        return declared[1]
    # Detection costs more than parsing a day's file, and files that start alike are alike.
    marks = [mark for mark in SEPARATORS if mark in lines[len(lines) // 2]]
    likeness = re.sub(r"\d", "", lines[0]) + "".join(marks)
    if likeness not in _separators:
        import clevercsv  # a tenth of a second, which Parquet and cached files are spared

        sample = "\n".join(line[:1000] for line in [*lines[:3], *lines[3:][-10:]])
        dialect = clevercsv.Detector().detect(sample.replace("\0", ""), list(SEPARATORS))
        blanks = all(len(line.split()) > 1 for line in lines[:3])
        _separators[likeness] = (dialect and dialect.delimiter) or (" " if blanks else ",")
    return _separators[likeness]


def whole_lines(source: Source, encoding: str, size: int) -> Iterator[bytes]:
    """The file as UTF-8, in pieces of about `size` bytes that end with a newline."""
    decoder = codecs.getincrementaldecoder(encoding)(errors="replace")
    rest = b""
    for number, piece in enumerate(source.pieces(size)):
        if encoding != "utf-8":
            try:
                piece = decoder.decode(piece).encode()
            except UnicodeError as error:
                raise InputError(f"{source} is not {encoding}. Correct `encoding`.") from error
        if number == 0:
            piece = piece.removeprefix(codecs.BOM_UTF8)
        # A CR at the very end may be the first half of a CRLF.
        last = piece.rfind(b"\n")
        if cut := max(last, piece.rfind(b"\r", last + 1, -1)) + 1:
            yield _ending_in_newlines(b"".join([rest, memoryview(piece)[:cut]]))
            rest = b""
        rest += piece[cut:]
        _check_length(source, len(rest))
    if rest:
        yield _ending_in_newlines(rest + b"\n")


def blocks(source: Source, encoding: str, separator: str, size: int) -> Iterator[Block]:
    """The file's rows, in blocks of about `size` bytes."""
    line = 1
    for text in whole_lines(source, encoding, size):
        if separator == " ":
            text = re.sub(rb"(?m)^ | \r?$", b"", re.sub(rb"[ \t]+", b" ", text))
        if not text.isascii():  # polars is a quarter slower if it has to allow for bad bytes
            text = text.decode(errors="replace").encode()
        ends = _positions(text, NEWLINE)
        _check_length(source, np.diff(ends, prepend=0).max())
        block = Block(text, separator, ends, np.arange(line, line + len(ends)))
        line += len(ends)
        yield _unquoted(block) if b'"' in text else block


def _ending_in_newlines(text: bytes) -> bytes:
    """Turn each lone CR into a newline. CRLF stays, since polars reads it."""
    if b"\r" not in text:
        return text
    data, returns = np.frombuffer(text, np.uint8), _positions(text, ord("\r"))
    if not len(lone := returns[data.take(returns + 1, mode="clip") != NEWLINE]):
        return text
    data = data.copy()
    data[lone] = NEWLINE
    return data.tobytes()


def _check_length(source: Source, length: int) -> None:
    if length > MAX_LINE:
        raise InputError(
            f"{source} has a line of more than {MAX_LINE >> 20} MB, which is the limit. "
            "Is it a table with one row per line?"
        )


def _bits(text: bytes, byte: int) -> np.ndarray:
    """Where a byte occurs, 64 places to a word: ten times faster to search than a mask."""
    bits = np.packbits(np.frombuffer(text, np.uint8) == byte, bitorder="little")
    return np.append(bits, np.zeros(8 - len(bits) % 8, np.uint8)).view("<u8")


def _positions(text: bytes, byte: int) -> np.ndarray:
    words = _bits(text, byte)
    hits = np.flatnonzero(words != 0)
    at = np.flatnonzero(np.unpackbits(words[hits].view(np.uint8), bitorder="little").view(bool))
    return hits[at >> 6] * 64 + (at & 63)


def _count_per_row(text: bytes, byte: int, ends: np.ndarray) -> np.ndarray:
    words = _bits(text, byte)
    through = np.cumsum(np.bitwise_count(words), dtype=np.int32)[ends >> 6]
    beyond = np.bitwise_count(words[ends >> 6] >> (ends & 63).astype(np.uint64))
    return np.diff(through - beyond, prepend=0)


def _unquoted(block: Block) -> Block:
    """Remove the quotes, keeping what they protect. A quote without a partner is plain text."""
    data = np.frombuffer(block.text, np.uint8).copy()
    quotes = data == QUOTE
    mark = re.escape(block.separator.encode())
    opens = re.compile(rb'(?:^|%b) *"(?:[^"]|"")*+$' % mark).search
    closes = re.compile(rb'(?:[^"]|"")*+" *(?:%b|\r?$)' % mark).match
    odd = np.flatnonzero(_count_per_row(block.text, QUOTE, block.ends) % 2)[::-1].tolist()
    while odd:
        row = odd.pop()
        near = odd and odd[-1] - row <= MAX_LINES_IN_CELL
        if near and opens(block.row(row)) and closes(block.row(odd[-1])):
            odd.pop()  # a cell of several lines
        else:
            quotes[block.ends[row] - len(block.row(row)) : block.ends[row]] = False
    inside = np.logical_xor.accumulate(quotes)
    data[(data == ord(block.separator)) & ~inside] = UNIT_SEPARATOR
    continued = inside[block.ends]
    data[block.ends[continued]] = ord(" ")
    quotes[1:] &= ~(quotes[:-1] & inside[1:])  # the second of a doubled quote stays
    text = data[~quotes].tobytes()
    lines = block.lines[np.append(True, ~continued[:-1])]
    return Block(text, chr(UNIT_SEPARATOR), _positions(text, NEWLINE), lines)
