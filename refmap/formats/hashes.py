"""The SHA-256 of the very bytes that were scored."""

import os
from hashlib import sha256 as hasher
from pathlib import Path

Stamp = tuple[int, ...]  # changes whenever a file is written or replaced
# Each file that a reader has read: its hash, or for a large one its stamp. Hashing a large file
# would add a twentieth to every run, so it waits until the hash is asked for.
Seen = dict[Path, str | Stamp]


def sha256(content: bytes) -> str:
    return hasher(content).hexdigest()


def stamp_of(status: os.stat_result) -> Stamp:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def hash_if_unchanged(path: Path, stamp: Stamp) -> str | None:
    hashed = hasher()
    try:
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                hashed.update(block)
            return hashed.hexdigest() if stamp_of(os.fstat(file.fileno())) == stamp else None
    except OSError:
        return None


def hash_of(seen: Seen, folder: str) -> str | None:
    """Of one file; for several, of the lines that sha256sum prints for them in their folder."""
    hashes = {
        path: each if isinstance(each, str) else hash_if_unchanged(path, each)
        for path, each in seen.items()
    }
    if len(hashes) < 2 or None in hashes.values():
        return next(iter(hashes.values())) if len(hashes) == 1 else None
    lines = (f"{each}  {name_in(folder, path)}\n" for path, each in hashes.items())
    return sha256(os.fsencode("".join(lines)))


def name_in(folder: str, path: Path) -> str:
    """A file from elsewhere, such as Open Images' labels, goes by its name alone."""
    return path.relative_to(folder).as_posix() if Path(folder) in path.parents else path.name
