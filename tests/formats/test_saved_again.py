"""Files as people, Windows and spreadsheets save them give the number that a clean file gives."""

import re
import unicodedata

import pytest
import saved_formats as formats

import refmap


def decimal_commas(text):
    return re.sub(r"(?<=\d)\.(?=\d)", ",", text)


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


def with_a_note(text, note):
    header, first, *rest = text.splitlines()
    return "\n".join([f"{header},note", f"{first},{note}", *(f"{line}," for line in rest)])


ANY_FILE = {
    "windows line ends": lambda text: text.replace("\n", "\r\n"),
    "old mac line ends": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "no last newline": str.rstrip,
    "empty rows": lambda text: "\n" + text.replace("\n", "\n \n\n"),
    "trailing spaces": each_line(lambda line: line + "  "),
    "accents as a mac writes them": lambda text: unicodedata.normalize("NFD", text),
}
TEXT = {
    "tabs": lambda text: text.replace(" ", "\t"),
    "commas": lambda text: text.replace(" ", ","),
    "commas and spaces": lambda text: text.replace(" ", ", "),
    "semicolons and decimal commas": lambda text: decimal_commas(text).replace(" ", ";"),
    "decimal commas": decimal_commas,
    "aligned": each_line(lambda line: "  " + line.replace(" ", "   ")),
    "quoted": each_line(lambda line: " ".join(f'"{each}"' for each in line.split())),
    "title and header": lambda text: "My labels\nclass a b c d\n" + text,
    "comment": lambda text: "# 1 2 3 4 5 6\n" + text,
    "upper case": str.upper,
}
CSV = {
    "semicolons and decimal commas": lambda text: decimal_commas(text.replace(",", ";")),
    "excel's separator line": lambda text: "sep=;\n" + text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces and quotes": each_line(lambda line: ", ".join(f'"{c}"' for c in line.split(","))),
    "spaces after quotes": each_line(lambda line: ",".join(f'"{c}" ' for c in line.split(","))),
    "spaces after quotes, and a comment": lambda text: (
        re.sub(r"(?m)^([^,]+),", r'"\1" ,', text) + "# the end\n"
    ),
    "a very long cell": lambda text: with_a_note(text, "1 " * 70_000),
    "quotes inside a cell": lambda text: with_a_note(text, '"big" cat'),
    "a cell of two lines": lambda text: with_a_note(text, '"big\ncat"'),
    "title": lambda text: "Run 7, of 2024,,\n,,,\n" + text,
    "empty cells": lambda text: text.replace("\n", ",,\n") + ",,,,,,,,\n",
    "index column": each_line(lambda line: "," + line),
    "reversed columns": each_line(lambda line: ",".join(line.split(",")[::-1])),
    "upper case": str.upper,
    "header twice": lambda text: text + text.splitlines()[0],
}
XML = {
    "upper case": str.upper,
    "namespace": lambda text: text.replace("<annotation>", '<annotation xmlns="urn:x">'),
    "padded": lambda text: re.sub(r">([^<\s]+)<", r">\n \1 <", text),
    "decimal commas": lambda text: re.sub(r"(\d)</(.m..)>", r"\1,0</\2>", text),
    "parts": lambda text: text.replace(
        "<object>", "<object><part><name>x</name><bndbox><xmin>1</xmin></bndbox></part>"
    ),
}
JSON = {"numbers as text": lambda text: re.sub(r"(?<=[ \[])([\d.]+)(?=[,\]}])", r'"\1"', text)}
CHANGES = [
    pytest.param(first, second, suffix, change, id=f"{second.__name__}{suffix}: {name}")
    for first, second, suffix, changes in [
        (formats.coco_json, formats.coco_json, ".json", JSON),
        (formats.voc_xml, formats.csv, ".xml", XML),
        (formats.text, formats.text, ".txt", TEXT),
        (formats.yolo, formats.yolo, ".txt", TEXT),
        (formats.yolo, formats.ultralytics, ".yaml", {}),
        (formats.coco_json, formats.voc_results, ".txt", TEXT),
        (formats.csv, formats.csv, ".csv", CSV),
    ]
    for name, change in (ANY_FILE | changes).items()
]


@pytest.mark.parametrize(("first", "second", "suffix", "change"), CHANGES)
def test_same_numbers(first, second, suffix, change, example, tmp_path):
    example[0]["categories"][0]["name"] = "vélo"
    inputs, options = formats.saved(tmp_path, *example, first, second)
    clean = refmap.evaluate(*inputs, "coco", **options)
    assert clean.metrics["AP"] > 0.3
    paths = list(tmp_path.rglob(f"*{suffix}"))
    assert paths
    for path in paths:
        path.write_bytes(change(path.read_text(encoding="utf-8")).encode())
    again = refmap.evaluate(*inputs, "coco", **options)
    assert (again.metrics, again.warnings) == (clean.metrics, [])


@pytest.mark.parametrize("change", [ANY_FILE["empty rows"], *list(CSV.values())[:4], CSV["title"]])
def test_open_images_labels_are_a_spreadsheet_too(change, tmp_path):
    box = "ImageID,LabelName,Score,XMin,XMax,YMin,YMax,IsGroupOf\na,/m/cat,0.5,0,0.5,0,0.5,0\n"
    texts = (
        box,
        box + "b,/m/cat,0.9,0,0.5,0,0.5,0",
        "Image ID,Label name,Confidence\nb,/m/cat,0E+00",
    )
    paths = [formats.write(tmp_path / f"{at}.csv", change(text)) for at, text in enumerate(texts)]
    # The label makes the better detection false; without it, that one would be dropped.
    assert refmap.evaluate(*paths[:2], "openimages", image_labels=paths[2]).metrics["AP"] == 0.5
