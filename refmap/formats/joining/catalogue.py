"""The images, or the classes, of a data set, and how each side's rows are placed among them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...dataset import Identifier, Integers
from ...errors import InputError
from ..names import AMBIGUOUS, UNKNOWN, Spelling, canonical, find_by_id, find_by_name
from ..options import option
from ..table import Keys, Listing, Table, brief


class Kind(NamedTuple):
    one: str
    many: str
    spellings: Sequence[Spelling]
    identity: Spelling  # where no list says otherwise, keys that agree in this are one
    remedy: str  # for a key that is not found, or that could be an id or a name


@dataclass(eq=False)
class Catalogue:
    """Starts as the ground truth's. If that is not complete, the detections may add to it."""

    kind: Kind
    ids: list[Identifier]
    names: list[str | None]  # None where the id is all that there is
    is_complete: bool
    drops_unknown: bool
    hidden: frozenset[int] = frozenset()  # unused entries that have the name of a used one

    @property
    def has_names(self) -> bool:
        return any(self.names)

    def labels(self) -> list[str]:
        return [name or str(key) for key, name in zip(self.ids, self.names, strict=True)]

    def by_name(self, keys: Sequence[Identifier | None]) -> list[int]:
        return find_by_name(keys, self.without_hidden(self.labels()), self.kind.spellings)

    def without_hidden(self, names: Sequence[str | None]) -> Sequence[str | None]:
        if not self.hidden:
            return names
        return [None if at in self.hidden else name for at, name in enumerate(names)]

    def hide_unused_duplicates(self, rows: Integers) -> None:
        """Roboflow lists the whole project as a class, often under the name of its only class."""
        if len({(name or "").lower() for name in self.names}) < len(self.names) and self.has_names:
            used = set(rows[rows >= 0].tolist())
            names = {self.kind.identity(self.names[at] or "") for at in used}
            self.hidden = frozenset(
                at
                for at, name in enumerate(self.names)
                if name and at not in used and self.kind.identity(name) in names
            )

    def are_names(self, keys: Sequence[Identifier]) -> bool:
        """For people: whether these keys are names rather than ids."""
        is_text = any(isinstance(canonical(key), str) for key in keys)
        return is_text and not (self.has_names and any(key in self.ids for key in keys))

    def by_id(self, keys: Sequence[Identifier]) -> list[int]:
        found = find_by_id(keys, self.ids)
        if UNKNOWN in found and not self.has_names:  # then the ids are the names
            return first_found(found, self.by_name(keys))
        return found

    def by_either(self, keys: Sequence[Identifier], source: str) -> list[int]:
        """A number is an id. Text is refused if it is one entry's id and another's name."""
        by_id = self.by_id(keys)
        if not self.has_names:
            return by_id
        texts = [key if isinstance(key, str) else None for key in keys]
        by_name = find_by_name(texts, self.without_hidden(self.names), self.kind.spellings)
        for key, first, second in zip(keys, by_id, by_name, strict=True):
            if first != second and min(first, second) >= 0:
                raise InputError(
                    f"{source}: {key!r} is the id of one {self.kind.one} and the name of another: "
                    f"{self.kind.remedy}"
                )
        return first_found(by_id, by_name)

    def by_listed_name(self, keys: Keys, own: Listing) -> tuple[Keys, list[int]]:
        """Keys that another list names. The id decides if the names agree or one is missing."""
        names = listed_names(keys, own)
        found = self.by_name(names)
        if self.has_names:
            for code, at in enumerate(self.by_id(keys.values)):
                if at in self.hidden and own.names.count(names[code]) == 1:
                    continue
                if at >= 0 and (self.names[at] is None or names[code] in (self.names[at], None)):
                    found[code] = at
        shown = [name or key for name, key in zip(names, keys.values, strict=True)]
        return Keys(shown, keys.codes), found

    def add(self, key: Identifier) -> int:
        self.ids.append(key)
        self.names.append(None)
        return len(self.ids) - 1

    def place(self, table: Table, keys: Keys, found: list[int]) -> Integers:
        """Each row's position in the catalogue; negative for a row that is left out."""
        if min(found, default=0) < 0:
            added: dict[Identifier, int] = {}
            is_used = np.bincount(keys.codes, minlength=len(found)).astype(bool).tolist()
            for code, key in enumerate(keys.values):
                is_unknown = found[code] == UNKNOWN
                if found[code] >= 0 or not is_used[code] or (is_unknown and self.drops_unknown):
                    continue
                if self.is_complete or not is_unknown:
                    where = table.locate(keys.first_row(code))
                    cause = self.why_not(key, found[code], table.score is not None)
                    raise InputError(f"{where}: {cause}")
                if (identity := self.kind.identity(str(key))) not in added:
                    added[identity] = self.add(key)
                found[code] = added[identity]
        return np.array(found, dtype=np.intp)[keys.codes]

    def why_not(self, key: Identifier, position: int, is_detection: bool) -> str:
        one, many = self.kind.one, self.kind.many
        if position == AMBIGUOUS:
            return f"{key!r} could be any of several {many} of the ground truth: name it in full"
        examples = ", ".join(
            f"{brief(each)} ({brief(name)})" if name else brief(each)
            for each, name in zip(self.ids[:3], self.names, strict=False)
        )
        remedy = self.kind.remedy if is_detection else "add it to the list"
        return (
            f"unknown {one} {brief(key)}: the ground truth lists {examples or 'none'}"
            f"{', ...' * (len(self.ids) > 3)}; {remedy}, or to leave out such records "
            f"on purpose, set {option('ignore_unknown')} to {many}"
        )

    def subset(self, wanted: Sequence[Identifier]) -> list[int]:
        """The positions of the entries that the caller asks for, in order."""
        exact = find_by_name(
            [each if isinstance(each, str) else None for each in wanted], self.names, [str]
        )
        found = first_found(first_found(exact, self.by_id(wanted)), self.by_name(wanted))
        for key, position in zip(wanted, found, strict=True):
            if position < 0:
                raise InputError(f"{option(self.kind.many)}: unknown {self.kind.one} {brief(key)}")
        if not found:
            raise InputError(f"{option(self.kind.many)} is empty: leave it out to score them all")
        return sorted(set(found))


def first_found(first: list[int], second: list[int]) -> list[int]:
    return [one if one != UNKNOWN else other for one, other in zip(first, second, strict=True)]


def catalogue_of(
    kind: Kind, listing: Listing | None, keys: Keys, source: str, ignored: list[str]
) -> Catalogue:
    """With no list of its own, the ground truth has what its rows name, and nothing is unknown."""
    if listing is None:
        ids = list({kind.identity(str(key)): key for key in keys.values[::-1]}.values())[::-1]
        return Catalogue(kind, ids, [None] * len(ids), is_complete=False, drops_unknown=False)
    named = dict(zip(listing.ids, listing.names, strict=True))
    if len(named) < len(listing.ids):
        for key, name in zip(listing.ids, listing.names, strict=True):
            if name != named[key]:
                raise InputError(
                    f"{source} lists the {kind.one} id {key!r} twice, as {name!r} and as "
                    f"{named[key]!r}: give each its own id"
                )
    return Catalogue(
        kind, list(named), list(named.values()), listing.is_complete, kind.many in ignored
    )


def final_ids(ids: list[Identifier]) -> tuple[Identifier, ...]:
    """Digit strings become numbers, unless that would make two ids one."""
    numbers = tuple(map(canonical, ids))
    return numbers if len(set(numbers)) == len(ids) else tuple(ids)


def distinct_labels(labels: list[str], ids: Sequence[Identifier]) -> tuple[str, ...]:
    while len(set(labels)) < len(labels):
        uses = Counter(labels)
        labels = [
            label if uses[label] == 1 else f"{label} ({key!r})"
            for label, key in zip(labels, ids, strict=True)
        ]
    return tuple(labels)


def renumbered(rows: Integers, kept: list[int], count: int) -> Integers:
    """Rows as positions among the entries kept; negative for the others."""
    if kept == list(range(count)):
        return rows
    positions = np.full(count + 1, UNKNOWN)  # the last is where UNKNOWN itself looks
    positions[kept] = np.arange(len(kept))
    return positions[rows]


def listed_names(keys: Keys, listing: Listing) -> list[str | None]:
    return [listing.names[at] if at >= 0 else None for at in find_by_id(keys.values, listing.ids)]


def by_own_names(
    catalogue: Catalogue, truth: Table, found: Table, keys: Keys, own: Listing
) -> tuple[Keys, list[int]]:
    """Detections with a list of their own: their ids mean what that list says."""
    shown, positions = catalogue.by_listed_name(keys, own)
    if truth.format == "COCO":
        pairs = zip(shown.values, positions, catalogue.by_id(keys.values), strict=True)
        if moved := [name for name, by_name, by_id in pairs if by_id != by_name >= 0]:
            found.warnings.append(
                f"{found.source}: its {catalogue.kind.many} have other ids than in the ground "
                f"truth ({moved[0]!r}, for one), so they were joined by name"
            )
    return shown, positions
