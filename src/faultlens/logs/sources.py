"""Files and archive members as streams of bytes, and the limits on their size."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

from faultlens.errors import InputError
from faultlens.logs.files import inner_suffix, is_log

MAX_IN_MEMORY = 1 << 30  # workbooks and packed Parquet cannot be streamed
MAX_EXPANSION = 250  # logs shrink 5 to 50 times; a run of one byte shrinks 1,000 times
ANY_EXPANSION_UP_TO = 32 << 20
UNPACKERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
UNREADABLE = (OSError, EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


@dataclass(frozen=True)
class Source:
    """One table on disk. Its fields are its identity in the cache."""

    path: Path
    size: int
    modified: tuple[int, int]  # mtime, and ctime, which also moves if the mtime is put back
    member: str = ""

    @classmethod
    def of(cls, path: Path) -> "Source":
        status = path.stat()
        return cls(path.absolute(), status.st_size, (status.st_mtime_ns, status.st_ctime_ns))

    def __str__(self) -> str:
        return f"{self.path}:{self.member}" if self.member else str(self.path)

    @property
    def name(self) -> str:
        """The file's name without its folders."""
        return Path(self.member or self.path).name

    @property
    def suffix(self) -> str:
        """The suffix that tells the format."""
        return inner_suffix(self.name)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The unpacked bytes."""
        with _readable(self), ExitStack() as stack:
            stream: IO[bytes] = stack.enter_context(self.path.open("rb"))
            if self.member:
                archive = stack.enter_context(zipfile.ZipFile(stream))
                stream = stack.enter_context(archive.open(self.member))
            if unpack := UNPACKERS.get(Path(self.name).suffix.lower()):
                stream = stack.enter_context(unpack(stream))
            yield stream

    @contextmanager
    def reading(self, errors: tuple[type[Exception], ...], kind: str) -> Iterator[None]:
        """Turn a library's complaints about the file into the user's error."""
        try:
            yield
        except errors as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"{self} cannot be read as {kind}: {cause}") from error

    def pieces(self, size: int) -> Iterator[bytes]:
        """The unpacked bytes, `size` at a time."""
        with self.open() as stream:
            while piece := stream.read(size):
                if self.member or self.path.suffix.lower() in UNPACKERS:
                    self.check_unpacked(stream.tell())
                yield piece

    def whole(self) -> Path | bytes:
        """What to hand to a library that needs random access."""
        if not self.member and self.path.suffix.lower() not in UNPACKERS:
            return self.path
        content = bytearray()
        for piece in self.pieces(1 << 23):
            content += piece
            self.check_unpacked(len(content), in_memory=True)
        return bytes(content)

    def check_unpacked(self, size: int, *, in_memory: bool = False) -> None:
        """Refuse an archive that unpacks to an incredible size."""
        if size > max(ANY_EXPANSION_UP_TO, MAX_EXPANSION * self.size):
            raise InputError(
                f"{self} unpacks to more than {MAX_EXPANSION} times its size, which is the limit. "
                "If it really is a log, unpack it first."
            )
        if in_memory and size > MAX_IN_MEMORY:
            raise InputError(
                f"{self} unpacks to more than {MAX_IN_MEMORY >> 30} GB, the limit for a file that "
                "is read whole. Save it as CSV or as plain Parquet."
            )


def sources_of(files: Sequence[Path]) -> list[Source]:
    """One source for each file, or for each log in a zip archive."""
    sources = []
    for path in map(Path, files):
        with _readable(path):
            whole = Source.of(path)
            sources += _members(whole) if path.suffix.lower() == ".zip" else [whole]
    return sources


def _members(archive: Source) -> list[Source]:
    with zipfile.ZipFile(archive.path) as listing:
        logs = [m for m in listing.infolist() if not m.is_dir() and is_log(m.filename)]
    if not logs:
        raise InputError(f"{archive} holds no log files.")
    if any(m.flag_bits & 1 or inner_suffix(m.filename) == ".zip" for m in logs):
        raise InputError(f"{archive} is encrypted or holds further archives. Unpack it first.")
    archive.check_unpacked(sum(m.file_size for m in logs))
    return [replace(archive, member=name) for name in sorted(m.filename for m in logs)]


@contextmanager
def _readable(what: Source | Path) -> Iterator[None]:
    try:
        yield
    except (*UNREADABLE, NotImplementedError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{what} cannot be read: {cause}.") from error
