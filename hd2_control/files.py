"""Find the package's own files, and write results without ever leaving half of one."""

import os
from pathlib import Path

from hd2_control.errors import InputError


def config_folder() -> Path:
    """`config/` in a checkout, or under the prefix that pip or colcon installed into."""
    parents = Path(__file__).resolve().parents
    candidates = [parents[1] / "config", *(p / "share/hd2_control/config" for p in parents)]
    return next(folder for folder in candidates if (folder / "field.yaml").is_file())


def require_writable(path: Path) -> None:
    """Refuse now a result that could not be written after minutes of work."""
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file.")
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"Cannot write {path}: {folder} is not a writable folder.")


def write_atomically(path: Path, text: str) -> None:
    path = path.resolve()
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        if partial.exists():
            partial.unlink()


def require_outside(path: Path, recordings: list[Path]) -> None:
    """A recording is never changed, so no result may replace one or any file of one."""
    target = path.resolve()
    for recording in recordings:
        source = recording.resolve()
        beside_bare_file = target == source.with_name("metadata.yaml")
        if target.is_relative_to(source) or beside_bare_file:
            raise InputError(f"{path} is part of the recording {recording}. Write somewhere else.")
