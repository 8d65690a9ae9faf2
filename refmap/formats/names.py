"""When two spellings mean the same image or class."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from ..dataset import Identifier
from ..errors import InputError

IMAGE_SUFFIX = re.compile(
    r"\.(jpe?g|jpe|jfif|mpo|png|bmp|gif|tiff?|webp|avif|hei[cf]|jp2|p[bpgn]m|dng)$", re.I
)
WHOLE_NUMBER = re.compile(r"(-?[0-9]{1,40})(\.0*)?")
AMBIGUOUS = -2
UNKNOWN = -1


def canonical(key: Identifier) -> Identifier:
    """Digit strings are numbers."""
    if isinstance(key, str) and (digits := WHOLE_NUMBER.fullmatch(key)):
        return int(digits[1])
    return key


def ascending(key: Identifier) -> tuple[bool, Identifier]:
    """Numbers, and then names."""
    key = canonical(key)
    return isinstance(key, str), key


def folded(name: str) -> str:
    """Without letter case, and with accents as one system or another composes them."""
    return unicodedata.normalize("NFC", name).casefold()


def plain_class(name: str) -> Identifier:
    """However it was typed. Letter case is all that tells some short names apart: A and a."""
    composed = unicodedata.normalize("NFKC", name)
    if len(composed) <= 2:
        return canonical(composed)
    return canonical(" ".join(composed.casefold().replace("_", " ").split()).removesuffix("."))


def plain_image(name: str) -> Identifier:
    return canonical(unicodedata.normalize("NFC", name))


def without_suffix(file_name: str) -> str:
    return IMAGE_SUFFIX.sub("", file_name).replace("\\", "/")


def stem(file_name: str) -> str:
    return without_suffix(file_name).rpartition("/")[2]


def label_stems(files: Sequence[Path], source: Path) -> list[Identifier]:
    """The image of each label file. Two files for one image would count its boxes twice."""
    stems: dict[Identifier, Path] = {}
    depth = len(source.parts) + 1
    for path in files:
        name = path.stem
        if len(path.parts) > depth:
            name = "/".join([*path.parts[depth - 1 : -1], name])
        if (other := stems.setdefault(name, path)) is not path:
            raise InputError(f"{other} and {path} are files for one image: remove one")
    return list(stems)


Spelling = Callable[[str], Identifier]

# From the strictest to the loosest.
CLASS_SPELLINGS: tuple[Spelling, ...] = (
    str,
    plain_class,
    lambda name: plain_class(re.sub(r"[,;|]", " ", name)),  # text rows lose their separators
)
IMAGE_SPELLINGS: tuple[Spelling, ...] = (
    str,
    without_suffix,
    stem,
    lambda name: canonical(folded(stem(name))),
)


def index_of(keys: Iterable[Identifier | None]) -> dict[Identifier | None, int]:
    index: dict[Identifier | None, int] = {}
    for position, key in enumerate(keys):
        index[key] = AMBIGUOUS if key in index else position
    return index


def find_by_id(keys: Sequence[Identifier], ids: Sequence[Identifier]) -> list[int]:
    """The position of each key among the ids, or UNKNOWN."""
    index = dict(zip(ids, range(len(ids)), strict=True))
    found = [index.get(key, UNKNOWN) for key in keys]
    if UNKNOWN in found:
        loose = index_of(map(canonical, ids))
        found = [index.get(key, loose.get(canonical(key), UNKNOWN)) for key in keys]
    return found


def find_by_name(
    keys: Sequence[Identifier | None], names: Sequence[str | None], spellings: Sequence[Spelling]
) -> list[int]:
    """The position of each key among the names, by the strictest spelling that finds it."""
    found, are_paths = [UNKNOWN] * len(keys), stem in spellings
    for spell in spellings:
        waiting = [at for at, key in enumerate(keys) if found[at] == UNKNOWN and key is not None]
        if not waiting:
            break
        index = index_of(None if name is None else spell(name) for name in names)
        for at in waiting:
            position = index.get(spell(str(keys[at])), UNKNOWN)
            if position < 0 or not are_paths or folders_agree(str(keys[at]), str(names[position])):
                found[at] = position
    return found


def folders_agree(first: str, second: str) -> bool:
    """As far as both go: images/1.jpg may be /data/images/1.jpg, but not val/1.jpg."""
    if "/" not in first and "\\" not in first:
        return True
    first_folders, second_folders = (
        [part for part in folded(name).replace("\\", "/").split("/")[:-1] if part.strip(".")]
        for name in (first, second)
    )
    return all(map(str.__eq__, reversed(first_folders), reversed(second_folders)))
