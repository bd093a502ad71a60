"""Bytes from a file or a pipe, unpacked as they are read."""

import io
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from importlib import import_module
from typing import IO, TYPE_CHECKING, Any

import pyarrow as pa

from camels.data.reading.limits import check_size
from camels.errors import InputError

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

HEAD_BYTES = 512
CODECS = {b"\x1f\x8b": "gzip", b"\xfd7zXZ\0": "lzma", b"\x28\xb5\x2f\xfd": "zstd"}
CODECS |= {b"BZh%d1AY" % level: "bz2" for level in range(1, 10)}


@dataclass(frozen=True)
class Source:
    name: str
    stream: IO[bytes]  # at its start
    head: bytes
    share: Callable[[], float | None]  # how much has been read, if known
    closing: ExitStack
    size: int | None = None  # known only for a file that can be read at any place

    def seekable(self) -> "Source":
        """For the formats that keep their index at the end."""
        if self.size is not None:
            return self
        import shutil
        import tempfile

        copy = self.closing.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        shutil.copyfileobj(self.stream, copy)
        return from_stream(self.name, copy, self.closing, copy.tell())


class _Metered(io.RawIOBase):
    """A stream of unknown length, with its head put back and its length held to the limits."""

    def __init__(self, stream: IO[bytes], head: bytes, packed: Callable[[], int] | None) -> None:
        self._stream, self._head, self._packed = stream, head, packed
        self._count = 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._count

    def readinto(self, buffer: Any) -> int:
        data = self._head[self._count : self._count + len(buffer)] or self._stream.read(len(buffer))
        buffer[: len(data)] = data
        self._count += len(data)
        check_size(self._count, self._packed() if self._packed else None)
        return len(data)


def from_stream(name: str, stream: IO[bytes], closing: ExitStack, size: int | None = None) -> Source:
    if size is None:
        return _streamed(name, stream, lambda: None, closing, None)
    check_size(size)
    stream.seek(0)
    head = stream.read(HEAD_BYTES)
    stream.seek(0)
    return Source(name, stream, head, lambda: stream.tell() / max(size, 1), closing, size)


def _streamed(
    name: str,
    stream: IO[bytes],
    share: Callable[[], float | None],
    closing: ExitStack,
    packed: Callable[[], int] | None,
) -> Source:
    head = stream.read(HEAD_BYTES)
    return Source(name, io.BufferedReader(_Metered(stream, head, packed)), head, share, closing)


def decompressed(source: Source) -> Source | None:
    """What a gzip, bzip2, xz or zstd file holds; None for any other file."""
    codec = next((codec for magic, codec in CODECS.items() if source.head.startswith(magic)), None)
    if codec is None:
        return None
    if codec == "zstd":
        stream = pa.CompressedInputStream(pa.PythonFile(source.stream, mode="r"), codec)
    else:
        stream = import_module(codec).open(source.stream)
    name = source.name.rpartition(".")[0] or source.name
    return _streamed(name, source.closing.enter_context(stream), source.share, source.closing, source.stream.tell)


def open_zip(source: Source) -> "ZipFile":
    from zipfile import ZipFile

    return source.closing.enter_context(ZipFile(source.stream))


def zip_member(source: Source, archive: "ZipFile", member: "ZipInfo") -> Source:
    check_size(member.file_size, member.compress_size)
    if member.flag_bits & 1:
        raise InputError("it is protected by a password; unpack it first")
    stream = source.closing.enter_context(archive.open(member))
    unpacked = _streamed(member.filename.rpartition("/")[2], stream, lambda: None, source.closing, None)
    return replace(unpacked, share=lambda: stream.tell() / max(member.file_size, 1))
