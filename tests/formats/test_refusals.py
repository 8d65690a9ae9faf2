"""Each refusal names the place, the cause and the remedy."""

import pytest
from saved_formats import spreadsheet, write

import refmap
from refmap import InputError
from refmap.formats import files

TRUTH = {"annotations": [{"image_id": "a", "category_id": "cat", "bbox": [10, 10, 40, 40]}]}
HEADER = "image,class,score,xmin,ymin,xmax,ymax\n"
RESULT = '{"image_id": 1, "category_id": 1, "bbox": [1, 2, 3, 4], "score": 0.5}'


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("dt.json", "", "is empty"),
        ("dt.json", f"[\n{RESULT},\n{RESULT[:31]}", "line 3.*ends too early"),
        ("dt.json", "<html>", "not valid JSON"),
        ("dt.json", '{"a": 1}', "in no known format: refmap reads COCO"),
        ("dt.json", "[" * 100_000, "limit of nesting"),
        ("dt.json", f"[{RESULT}, {RESULT.replace('0.5', 'NaN')}]", "record 2: the score is nan"),
        ("dt.json", f"[{RESULT.replace('4]', '4, 5]')}]", "record 1: .*bbox must be 4 numbers"),
        ("dt.json", f"[{RESULT.replace('4]', '1e200]')}]", "record 1: .* past the limit"),
        ("dt.json", f"[{RESULT.replace(': 1,', ': 1.5,')}]", "record 1: image_id is 1.5"),
        ("dt.pdf", "%PDF", "not JSON, CSV or VOC XML"),
        ("dt.xml", "<annotation/>", "no scores"),
        ("dt.csv", "a,cat,0.9,1,2,3,4", "needs a header"),
        ("dt.csv", "image,class,xmin,ymin,xmax,ymax", "no column named score"),
        ("dt.csv", "image,class,score,conf,x,y,w,h", "'score' and 'conf' mean the same"),
        ("dt.csv", 'image,class,score,bbox\na,cat,1,"[1, 2, 3, 4]"', "set --dt-layout"),
        ("dt.csv", HEADER + "\n\na,cat,0.9,1,x,3,4", "line 4: ymin is 'x'"),
        ("dt.csv", HEADER + "a,cat,0,9,1,2,3,4", "line 2: it has 8 cells"),
        ("dt.csv", HEADER + "a,cat,0.9,1,2,3,4\na", "line 3: it has 1 cells"),
        ("dt.csv", HEADER + 'a,cat,0.9,1,2,"1,234",4', "decimals or thousands"),
        ("dt.csv", HEADER[:-1] + ',note\na,cat,1,1,2,3,4,"x\na,cat,1,1,2,3,4,y', "its quotes"),
        ("dt/a.txt", "cat 0.9 1 2 3 4\n\ncat 1 2 3 4", "line 3: 'cat 1 2 3 4' must be"),
        ("dt/a.txt", "cat 0.9 1 2 3 4\ncat 7 0.9 1 2 3 4", "line 2: .* must be"),
        ("dt/a.txt", "cat 90 1 2 3 4", "--confidence"),
        ("dt/a.txt", "cat 0.9 5 5 3 4", "line 1: .*negative size as xyxy"),
        ("dt/notes.txt", "Remember the milk", "no row of a class and a box"),
        ("dt/deeper/a.txt", "cat 0.9 1 2 3 4", "holds no .xml or .txt"),
    ],
    ids=lambda value: value[:20],
)
def test_detection_files(name, content, message, tmp_path):
    write(tmp_path / name, content)
    given = tmp_path / name.split("/")[0]
    with pytest.raises(InputError, match=message) as refusal:
        refmap.evaluate(TRUTH, given, dt_layout="xyxy" if "/" in name else None)
    assert str(given) in str(refusal.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<annotation><object>", "not valid XML"),
        ("<annotations/>", "not VOC XML"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><annotation/>', "declares entities"),
        ("<annotation><object><name>a</name></object></annotation>", "object 1: .*<bndbox>"),
        ("<annotation/>", "name one"),
    ],
)
def test_xml(content, message, tmp_path):
    with pytest.raises(InputError, match=message):
        refmap.evaluate(write(tmp_path / "a.xml", content), [])


@pytest.mark.parametrize(
    "found",
    [
        [{"image_id": "a", "class_id": "cat", "bbox": [10, 10, 50, 50], "confidence": 1}],
        [["a", "cat", 1, 10, 10, 50, 50]],
    ],
)
def test_a_layout_is_never_guessed(found):
    with pytest.raises(InputError, match=r"--dt-layout \(dt_layout=\) to one of xyxy"):
        refmap.evaluate(TRUTH, found)
    assert refmap.evaluate(TRUTH, found, dt_layout="xyxy").metrics["AP"] == 1


def test_swapped_inputs(example):
    with pytest.raises(InputError, match="ground truth first"):
        refmap.evaluate(*example[::-1])


def test_a_misspelt_option():
    with pytest.raises(TypeError, match="dt_format"):
        refmap.evaluate(TRUTH, [], dt_format="xyxy")


def test_text_in_another_encoding(tmp_path):
    (tmp_path / "dt.csv").write_bytes((HEADER + "a,vélo,1,1,2,3,4").encode("cp1252"))
    with pytest.raises(InputError, match="save it as UTF-8"):
        refmap.evaluate(TRUTH, tmp_path / "dt.csv")


@pytest.mark.parametrize(
    ("name", "limit"),
    [
        ("a.json", files.LARGEST_JSON),
        ("a.csv", files.LARGEST_TEXT),
        ("a.xml", files.LARGEST_SMALL_FILE),
    ],
)
def test_a_file_past_its_limit(name, limit, tmp_path):
    with (tmp_path / name).open("wb") as file:
        file.truncate(limit + 1)  # takes no room on the disk
    with pytest.raises(InputError, match="past the limit"):
        refmap.evaluate(tmp_path / name, [])


def test_only_fractions_within_one_pixel_are_refused_under_voc():
    def scored(box, protocol):
        row = {"image_id": 1, "category_id": 1, "bbox": box}
        return refmap.evaluate({"annotations": [row]}, [row | {"score": 1}], protocol)

    assert scored([0, 0, 1, 1], "voc2007").warnings == []
    assert "within 0..1" in scored([0, 0, 0.5, 1], "coco").warnings[0]
    with pytest.raises(InputError, match="extra pixel"):
        scored([0, 0, 0.5, 1], "voc2007")


def test_normalised_detections_beside_objects_in_pixels_are_refused_under_voc(example):
    truth, results = example
    scaled = [each | {"bbox": [value / 640 for value in each["bbox"]]} for each in results]
    with pytest.raises(InputError, match="the detections: the boxes lie within"):
        refmap.evaluate(truth, scaled, "voc2010")


def test_centres_under_the_names_x_and_y_are_pointed_out(example, tmp_path):
    names = ["x", "y", "w", "h"]
    path, _ = spreadsheet(tmp_path / "dt.csv", ",", *example, "dt", names, "cxcywh")
    with pytest.raises(InputError, match="to cxcywh"):
        refmap.evaluate(example[0], path)
    named = refmap.evaluate(example[0], path, dt_layout="cxcywh")
    assert (named.metrics, named.warnings) == (refmap.evaluate(*example).metrics, [])
    spreadsheet(path, ",", *example, "dt", names, "xywh")
    assert refmap.evaluate(example[0], path).warnings == []


def test_a_row_that_says_only_difficult(tmp_path):
    write(tmp_path / "a.txt", "cat 1 2 3 4\ndifficult\ncat 1 2 3 4")
    with pytest.raises(InputError, match="line 2: 'difficult' must be"):
        refmap.evaluate(tmp_path, [], gt_layout="xyxy")
