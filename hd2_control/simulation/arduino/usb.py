"""The Arduino's USB port, as a pseudo-terminal behind a stable name."""

import contextlib
import os
import tty
from pathlib import Path


class UsbPort:
    def __init__(self, name: Path, batch: float) -> None:
        """Bytes reach the host every `batch` seconds, as they do through a Mega's 16U2."""
        self.name = name
        self.is_open = False  # by the host
        self._batch_ns = max(round(batch * 1e9), 1)
        self._delivery_ns = 0
        self._pending = b""
        self._master: int | None = None
        self.plug()

    def plug(self) -> None:
        self._master, slave = os.openpty()
        os.set_blocking(self._master, False)
        tty.setraw(slave)
        self.name.symlink_to(os.ttyname(slave))
        os.close(slave)

    def unplug(self) -> None:
        if self._master is not None:
            self.name.unlink()
            os.close(self._master)
        self._master, self.is_open = None, False

    def read(self) -> bytes:
        """What the host has sent. This also updates `is_open`."""
        if self._master is None:
            return b""
        try:
            data = os.read(self._master, 4096)
        except OSError as error:  # EIO while nobody has the port open
            self.is_open = isinstance(error, BlockingIOError)
            return b""
        self.is_open = True
        return data

    def write(self, data: bytes, time_ns: int) -> None:
        self._pending += data
        if time_ns < self._delivery_ns:
            return
        self._delivery_ns = (time_ns // self._batch_ns + 1) * self._batch_ns
        batch, self._pending = self._pending, b""
        if batch and self.is_open and self._master is not None:
            with contextlib.suppress(OSError):  # the host has stopped reading
                os.write(self._master, batch)
