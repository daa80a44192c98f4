"""Raw messages out of one bag file, without changing it or trusting any metadata."""

import contextlib
import shutil
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import zstandard
from mcap.records import Channel, Message, Schema
from mcap.stream_reader import StreamReader
from rosbags import rosbag1
from rosbags.rosbag2.storage_mcap import McapReader

from hd2_control.errors import InputError

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
MAX_MESSAGE_BYTES = 1 << 24  # of a message that we decode, once decompressed

Raw = tuple[str, int, bytes]  # topic, receive time in ns, serialised message


@dataclass(frozen=True)
class Topic:
    name: str
    type_name: str
    encoding: str  # "cdr" or "ros1" are the ones that we can decode
    count: int


class Storage:
    """One open file. `damaged` says that it ends early, and that we read what comes before."""

    topics: list[Topic]
    span_ns: tuple[int, int]
    damaged = False

    def messages(self, names: Collection[str]) -> Iterator[Raw]:
        raise NotImplementedError


def open_storage(path: Path, stack: contextlib.ExitStack) -> Storage:
    """Open `path` until `stack` closes."""
    try:
        source = _decompressed(path, stack) if path.suffix.lower() == ".zstd" else path
        if source.suffix.lower() == ".db3":
            return _Sqlite(source, stack)
        if source.suffix.lower() == ".bag":
            return _Indexed(stack.enter_context(rosbag1.Reader(source)))
        try:
            reader = McapReader(source)
            reader.open()
        except Exception:  # no index: the recorder did not finish the file
            return _UnfinishedMcap(source)
        stack.callback(reader.close)
        return _Indexed(reader)
    except Exception as error:  # the readers raise many types for bytes that make no sense
        raise unreadable(path, error) from None


def unreadable(path: Path, error: Exception) -> InputError:
    if isinstance(error, PermissionError):
        return InputError(f"Cannot read {path}: {error.strerror}. Check its permissions.")
    remedy = (
        "Try `rosbag reindex` on a copy." if path.suffix == ".bag" else "Copy or record it again."
    )
    cause = str(error).rstrip(".") or type(error).__name__
    return InputError(f"{path} is corrupt or is not a bag ({cause:.120}). {remedy}")


def _scratch(stack: contextlib.ExitStack) -> Path:
    return Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="hd2_")))


def _decompressed(path: Path, stack: contextlib.ExitStack) -> Path:
    plain = _scratch(stack) / path.stem
    with path.open("rb") as source, plain.open("wb") as target:
        zstandard.ZstdDecompressor().copy_stream(source, target)
    return plain


class _Indexed(Storage):
    """A whole MCAP file or ROS 1 bag, through rosbags."""

    def __init__(self, reader: Any) -> None:
        self._reader = reader
        self.topics = [
            Topic(c.topic, c.msgtype, getattr(c.ext, "serialization_format", "ros1"), c.msgcount)
            for c in reader.connections
        ]
        summary = getattr(reader, "metadata", reader)
        self.span_ns = summary.start_time, summary.end_time

    def messages(self, names: Collection[str]) -> Iterator[Raw]:
        if wanted := [c for c in self._reader.connections if c.topic in names]:
            for connection, time_ns, data in self._reader.messages(wanted):
                yield connection.topic, time_ns, data


class _UnfinishedMcap(Storage):
    def __init__(self, path: Path) -> None:
        self._path, self.damaged = path, True
        counts: Counter[tuple[str, str, str]] = Counter()
        first, last = 2**63, 0
        for kind, message in self._scan():
            counts[kind] += 1
            first, last = min(first, message.log_time), max(last, message.log_time)
        if not counts:
            raise ValueError("it holds no whole message")
        self.topics = [Topic(*kind, count) for kind, count in counts.items()]
        self.span_ns = first, last

    def messages(self, names: Collection[str]) -> Iterator[Raw]:
        for (name, _, _), message in self._scan():
            if name in names:
                yield name, message.log_time, message.data

    def _scan(self) -> Iterator[tuple[tuple[str, str, str], Message]]:
        schemas: dict[int, str] = {}
        channels: dict[int, tuple[str, str, str]] = {}
        with self._path.open("rb") as file, contextlib.suppress(Exception):  # stop at the damage
            for record in StreamReader(file, validate_crcs=True, record_size_limit=1 << 30).records:
                if isinstance(record, Message):
                    yield channels[record.channel_id], record
                elif isinstance(record, Schema):
                    schemas[record.id] = record.name
                elif isinstance(record, Channel):
                    type_name = schemas.get(record.schema_id, "")
                    channels[record.id] = record.topic, type_name, record.message_encoding


class _Sqlite(Storage):
    def __init__(self, path: Path, stack: contextlib.ExitStack) -> None:
        log = path.with_name(f"{path.name}-wal")
        mode = "?immutable=1"
        if log.is_file() and log.stat().st_size:  # reading a write-ahead log changes the files
            folder, mode = _scratch(stack), ""
            shutil.copyfile(log, folder / log.name)
            path = Path(shutil.copyfile(path, folder / path.name))
        path.open("rb").close()  # SQLite would not say that a permission is what is missing
        connection = sqlite3.connect(f"{path.resolve().as_uri()}{mode}", uri=True)
        self._database = stack.enter_context(contextlib.closing(connection))
        self._database.execute("PRAGMA writable_schema = ON")  # accept a file that was cut short
        query = "SELECT id, name, type, serialization_format FROM topics"
        self._kinds: dict[int, tuple[str, str, str]] = {
            row[0]: row[1:] for row in self._database.execute(query)
        }
        counts: Counter[int] = Counter()
        first, last = 2**63, 0
        for topic_id, time_ns in self._rows("SELECT topic_id, timestamp FROM messages"):
            counts[topic_id] += 1
            first, last = min(first, time_ns), max(last, time_ns)
        if self.damaged and not counts:
            raise ValueError("it holds no whole message")
        self.topics = [Topic(*kind, counts[topic_id]) for topic_id, kind in self._kinds.items()]
        self.span_ns = first, last

    def messages(self, names: Collection[str]) -> Iterator[Raw]:
        ids = ",".join(str(int(id_)) for id_, kind in self._kinds.items() if kind[0] in names)
        query = f"SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN ({ids})"
        for topic_id, time_ns, data in self._rows(query):
            yield self._kinds[topic_id][0], time_ns, data

    def _rows(self, query: str) -> Iterator[Any]:
        try:
            for row in self._database.execute(query):
                if None in row:  # the lost half of the last page reads as zeros
                    self.damaged = True
                else:
                    yield row
        except sqlite3.DatabaseError:
            self.damaged = True
