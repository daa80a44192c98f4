"""Frames: a zero, then COBS of the message and its CRC-32, then a zero."""

from zlib import crc32

MAX_MESSAGE = 56  # bytes
_CRC_BYTES = 4
_MAX_ENCODED = MAX_MESSAGE + _CRC_BYTES + 1


def encode(message: bytes) -> bytes:
    """Frames are under 254 bytes, so COBS only replaces each zero with the distance to the next."""
    runs = (message + crc32(message).to_bytes(_CRC_BYTES, "little")).split(b"\0")
    return b"\0%b\0" % b"".join(b"%c%b" % (len(run) + 1, run) for run in runs)


class Receiver:
    """Turns a stream of bytes into messages. A damaged frame is counted, and costs no other."""

    def __init__(self) -> None:
        self.bad_frames = 0
        self._unfinished = b""

    def feed(self, data: bytes) -> list[bytes]:
        *frames, unfinished = (self._unfinished + data).split(b"\0")
        self._unfinished = unfinished[: _MAX_ENCODED + 1]
        messages = [_decode(frame) for frame in frames if frame]
        self.bad_frames += messages.count(b"")
        return [message for message in messages if message]


def _decode(encoded: bytes) -> bytes:
    """The message, or nothing if the frame is damaged."""
    plain, at = bytearray(encoded), encoded[0]
    while at < len(encoded):
        plain[at] = 0
        at += encoded[at]
    message = bytes(plain[1:-_CRC_BYTES])
    is_whole = at == len(encoded) <= _MAX_ENCODED
    is_intact = crc32(message) == int.from_bytes(plain[-_CRC_BYTES:], "little")
    return message if is_whole and is_intact else b""
