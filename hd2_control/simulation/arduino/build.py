"""Build the firmware and its harness with firmware/Makefile, so that neither is ever stale."""

import fcntl
import functools
import subprocess
from pathlib import Path

from hd2_control.errors import InputError
from hd2_control.files import config_folder


@functools.cache
def build_firmware(variant: str) -> Path:
    """The folder of this variant's hd2.elf. The harness and the bootloader are in its parent."""
    folder = config_folder().parent / "firmware"
    command = ["make", "--silent", "-C", str(folder), "simulator", f"DRIVER={variant}"]
    try:
        with (folder / "Makefile").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            subprocess.run(command, check=True, capture_output=True, text=True)
    except OSError as error:
        raise InputError(f"Cannot build the firmware: {error}. Install make and gcc.") from None
    except subprocess.CalledProcessError as error:
        reason = " ".join(error.stderr.rpartition("\n*** ")[2].split()).removesuffix(". Stop.")
        raise InputError(f"Cannot build the firmware: {reason}") from None
    return folder / "build" / variant
