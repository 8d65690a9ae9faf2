"""Checks a script's options once, and works out what each run's scratch folder holds."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from refmap.errors import CannotRun

from ..replies import METRIC
from ..spec import ScriptOptions

PLACEHOLDER = re.compile(r"\{(gt|dt|out|images|labels|settings)\}")
# Where a view's ground truth and detections go, unless --place says otherwise.
VIEWS = {
    "coco": ("ground_truth.json", "detections.json"),
    "voc": ("Annotations", "results"),
    "text": ("ground-truth", "detections"),
    "text-xywh": ("ground-truth", "detections"),
    "dota": ("labelTxt", "results"),
    "openimages": ("boxes.csv", "predictions.csv"),
}
OTHER_PLACES = {
    "out": "out.json",
    "images": "images.txt",
    "labels": "labels.csv",
    "settings": "settings.json",
}
CODE = {".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".r", ".m", ".jl", ".rb", ".pl", ".lua", ".jar"}


@dataclass(frozen=True)
class Plan:
    words: list[str]
    views: list[str]  # of the ground truth, and of the detections
    places: dict[str, str]  # relative to the scratch folder, for the names that the script uses
    copies: dict[str, str]  # from a path in the scratch folder to its original
    import_path: list[str]  # what a Python script could import before it was moved


def is_script(words: list[str], options: ScriptOptions) -> bool:
    return options != ScriptOptions() or any(map(PLACEHOLDER.search, words))


def plan_of(words: list[str], options: ScriptOptions) -> Plan:
    views = views_of(options.view)
    places = places_of(words, options.place, views)
    if not {"gt", "dt"} <= places.keys():
        raise CannotRun(
            "a script needs its input: put {gt} and {dt} in the command, "
            "or give --place gt=PATH --place dt=PATH"
        )
    if options.pattern:
        check_pattern(options.pattern)
    elif "out" not in places:
        raise CannotRun(
            "a script needs a way to answer: put {out} in the command, or give --pattern REGEX"
        )
    for word in words[1:2]:
        if word.endswith(tuple(CODE)) and not (is_file(word) or PLACEHOLDER.search(word)):
            raise CannotRun(f"cannot run {word}: there is no such file")
    originals = [original(name) for name in options.copy]
    # A script with fixed places often looks for them beside itself, so it runs from a copy.
    scripts = [Path(word).resolve() for word in words if options.place and is_code(word)]
    scripts = [path for path in scripts if not any(map(path.is_relative_to, originals))]
    copies = {path.name: str(path) for path in [*originals, *scripts]}
    if len(copies) < len({*originals, *scripts}):
        raise CannotRun("two of the files to copy have the same name: --copy a folder instead")
    copies |= {word: str(Path(word).resolve()) for word in words[1:] if is_local_data(word)}
    moved = [relocated(word, [*originals, *scripts]) for word in words]
    import_path = [path.parent for path in scripts] + ([Path.cwd()] if "-m" in words else [])
    return Plan(moved, views, places, copies, list(map(str, import_path)))


def views_of(option: str) -> list[str]:
    names = [name.strip() for name in option.lower().split(",")]
    if len(names) > 2 or not VIEWS.keys() >= set(names):
        raise CannotRun(f"--view takes one or two of {', '.join(VIEWS)}, not {option!r}")
    return [names[0], names[-1]]


def places_of(words: list[str], fixed: tuple[str, ...], views: list[str]) -> dict[str, str]:
    usual = {"gt": VIEWS[views[0]][0], "dt": VIEWS[views[1]][1], **OTHER_PLACES}
    places = {name: usual[name] for word in words for name in PLACEHOLDER.findall(word)}
    for option in fixed:
        name, _, path = option.partition("=")
        if name not in usual or not is_inside(path):
            raise CannotRun(
                f"--place takes one of {', '.join(usual)}, then = and a path inside the "
                f"script's working directory, as in gt=input/ground-truth, not {option!r}"
            )
        places[name] = os.path.normpath(path)
    if len(set(places.values())) < len(places):
        raise CannotRun("--place gives one path to two things")
    return places


def check_pattern(pattern: str) -> None:
    try:
        compiled = re.compile(pattern)
    except re.error as error:
        raise CannotRun(f"--pattern is not a regular expression: {error}") from None
    names = compiled.groupindex
    if not (all(map(METRIC.fullmatch, names)) if names else compiled.groups == 1):
        raise CannotRun(
            "--pattern needs one group, for AP, as in 'mAP = (.*)%', "
            "or groups named after metrics, as in '(?P<AP50>.*)'"
        )


def original(name: str) -> Path:
    if not Path(name).exists():
        raise CannotRun(f"cannot copy {name}: there is no such file or folder")
    return Path(name).resolve()


def is_file(word: str) -> bool:
    return os.path.isfile(word)  # noqa: PTH113 (Path raises on a word too long to be a name)


def is_code(word: str) -> bool:
    return is_file(word) and (Path(word).suffix.lower() in CODE)


def is_inside(path: str) -> bool:
    return bool(Path(path).parts) and not Path(path).anchor and ".." not in Path(path).parts


def is_local_data(word: str) -> bool:
    """Such a file is copied: the script may be about to write over it."""
    return is_file(word) and is_inside(word) and not is_code(word) and not os.access(word, os.X_OK)


def relocated(word: str, copied: list[Path]) -> str:
    """The word as it must be written to mean the same file from the scratch folder.

    Folders are left as they are, so that one which the script empties is never the user's.
    """
    if not is_file(word) or is_local_data(word):
        return word
    path = Path(word).resolve()
    for each in copied:
        if path.is_relative_to(each):
            return f"./{path.relative_to(each.parent)}"
    return str(Path(word).absolute())
