"""Which reader a folder needs, and what becomes of its subfolders."""

from pathlib import Path

from ...errors import InputError
from ..files import contents_of, files_below
from ..options import Side, option
from ..table import Table
from .class_names import Description
from .dota import are_dota_files, read_dota
from .json_file import read_json_file
from .memory import read_memory
from .other_formats import READ_FORMATS
from .text_folder import read_text_folder
from .voc_results import is_named_as_results, read_voc_results, without_other_tasks
from .yolo import places


def read_folder(folder: Path, side: Side, given: Description) -> Table:
    files, subfolders = contents_of(folder)
    xml, text = (ending_in(suffix, files) for suffix in (".xml", ".txt"))
    if xml and not (text and (side.is_detections or side.layout == "yolo")):
        from .voc_xml import read_voc_xml

        refuse_files_below(ending_in(".xml", list(files_below(subfolders))), folder, side)
        return read_voc_xml(folder, xml, side)
    below = ending_in(".txt", list(files_below(subfolders)))
    if below and are_part_of_the_labels(below, text, folder, side):
        return read_text_folder(folder, sorted(files + below), side, given)
    if text and are_dota_files(text, side):
        refuse_files_below(below, folder, side)
        return read_dota(folder, text, side)
    if text:
        results = without_other_tasks(text) if side.is_detections else []
        if results and (side.layout == "voc-results" or all(map(is_named_as_results, results))):
            return read_voc_results(folder, results, side)
        refuse_files_below(below, folder, side)
        return read_text_folder(folder, files, side, given)
    if side.is_detections and not files and not subfolders:
        return read_memory([], side, str(folder))  # nothing was detected
    if documents := ending_in(".json", files):
        read_json_file(documents[0], side)  # which names a format that is not read
    inside = f", such as {below[0].parent}" if below else ""
    raise InputError(
        f"{folder} holds no .xml or .txt file: give the folder that holds the label files "
        f"themselves{inside}, or one file; {READ_FORMATS}"
    )


def ending_in(suffix: str, files: list[Path]) -> list[Path]:
    return [path for path in files if path.suffix.lower() == suffix]


def are_part_of_the_labels(below: list[Path], own: list[Path], folder: Path, side: Side) -> bool:
    """YOLO reads subfolders. But a split, or a copy of the same images' files, is no part."""
    if side.layout != "yolo" and not (side.layout is None and places.is_place_of_labels(folder)):
        return False
    subfolders = {path.relative_to(folder).parts[0].lower() for path in below}
    return subfolders.isdisjoint({*places.SPLITS, "labels"}) and {
        path.name for path in below if path.name != "classes.txt"
    }.isdisjoint(path.name for path in own)


def refuse_files_below(below: list[Path], folder: Path, side: Side) -> None:
    if below and not side.is_as_given:
        raise InputError(
            f"{folder} has more label files in a subfolder, such as {below[0]}: move them up or "
            f"away, or to read only the folder's own files, add {option('as_given')}"
        )
