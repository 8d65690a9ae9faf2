"""Whatever bears on the reading is used, or refused. Each expected AP can be seen from its rows."""

import gzip
import json

import pytest
from saved_formats import write

import refmap
from refmap import InputError

NEAR, FAR = [10, 10, 40, 40], [200, 200, 40, 40]
TRUTH = {
    "images": [{"id": 1, "file_name": "2.jpg"}, {"id": 2, "file_name": "1.jpg"}],
    "categories": [{"id": 1, "name": "cat"}, {"id": 2, "name": "dog"}],
    "annotations": [
        {"image_id": 1, "category_id": 1, "bbox": NEAR},
        {"image_id": 2, "category_id": 2, "bbox": FAR},
    ],
}
HITS = [each | {"score": 0.9} for each in TRUTH["annotations"]]
XML = "<annotation><object><name>{}</name><bndbox>{}</bndbox></object></annotation>"
CORNERS = "<xmin>10</xmin><ymin>10</ymin><xmax>50</xmax><ymax>50</ymax>"


def ap(*inputs, **options):
    return refmap.evaluate(*inputs, **options).metrics["AP"]


@pytest.fixture
def sheets(tmp_path):
    return lambda *texts: [write(tmp_path / f"{at}.csv", text) for at, text in enumerate(texts)]


@pytest.mark.parametrize("is_file", [False, True])
@pytest.mark.parametrize(
    "changes",
    [
        [{"image_id": 2, "file_name": "2.jpg"}, {"image_id": 1, "file_name": "val/1.jpg"}],
        [{"category_id": 2, "category_name": "cat"}, {"category_id": 0, "category_name": "dog"}],
        [{"category_name": "1"}, {"category_name": "2"}],
        [{"image_id": None, "file_name": "2.jpg"}, {"image_id": None, "file_name": "1.jpg"}],
    ],
)
def test_a_name_beside_an_id(changes, is_file, tmp_path):
    found = [hit | change for hit, change in zip(HITS, changes, strict=True)]
    assert ap(TRUTH, write(tmp_path / "dt.json", json.dumps(found)) if is_file else found) == 1


def test_text_ids_break_ties_in_the_order_of_text():
    def scored(ids):
        truth = {
            "images": [{"id": key} for key in ids],
            "annotations": [HITS[0] | {"image_id": ids[0]}],
        }
        return ap(truth, [HITS[0] | {"image_id": key} for key in ids])

    assert (scored([9, 10]), scored(["9", "10"])) == (1, 0.5)


def test_an_unused_class_never_takes_the_name_of_a_used_one():
    truth = TRUTH | {"categories": [{"id": 0, "name": "Cat"}, *TRUTH["categories"]]}
    numbered = [["2.jpg", 0, 0.9, *NEAR], ["1.jpg", 1, 0.9, *FAR]]
    assert ap(truth, numbered, class_names="Cat,dog", dt_layout="xywh") == 1


@pytest.mark.parametrize(("names", "dog"), [("cat\n\ndog\ncow\n", 2), ("\ncat\n\ndog\n\n", 1)])
def test_a_blank_line_keeps_its_number_unless_all_names_have_one(names, dog, tmp_path):
    found = [["2.jpg", 0, 0.9, *NEAR], ["1.jpg", dog, 0.9, *FAR]]
    assert ap(TRUTH, found, class_names=write(tmp_path / "a.names", names), dt_layout="xywh") == 1


def test_the_boxs_own_size_beside_the_images(sheets):
    truth = "image,class,xmin,ymin,xmax,ymax\na,cat,10,10,50,50"
    found = "image,class,conf,width,height,cx,cy,{}\na,cat,1,640,480,30,30,40,40"
    assert ap(*sheets(truth, found.format("box_w,box_h"))) == 1
    with pytest.raises(InputError, match="'width' or in 'obj_w'"):
        ap(*sheets(truth, found.format("obj_w,obj_h")))


def test_frames_of_several_videos(sheets):
    truth = "video,frame,label,x1,y1,x2,y2\na,1,car,0,0,9,9\nb,1,car,20,20,29,29"
    found = "video_name,frame,label,conf,x1,y1,x2,y2\n{},1,car,1,0,0,9,9\n{},1,car,1,20,20,29,29"
    assert [ap(*sheets(truth, found.format(*videos))) for videos in ("ab", "ba")] == [1, 0]
    with pytest.raises(InputError, match="image 1 in more than one video"):
        ap(*sheets(truth, "frame,label,conf,x1,y1,x2,y2\n1,car,1,0,0,9,9"))
    by_path = "path,label,conf,x1,y1,x2,y2\na/1.jpg,car,1,0,0,9,9\nb/1.jpg,car,1,20,20,29,29"
    assert ap(*sheets(truth, by_path)) == 1


@pytest.mark.parametrize("column", ["model", "Run ID", "epoch"])
def test_several_runs_in_one_file(column, sheets):
    rows = f"{column},image,label,conf,x1,y1,x2,y2\n1,a,car,1,0,0,9,9\n2,a,{{}},0.5,0,0,9,9"
    assert ap(*sheets(rows.format("bus"), rows.format("bus"))) == 1  # a model for each class
    inputs = sheets("image,label,x1,y1,x2,y2\na,car,0,0,9,9", rows.format("car"))
    with pytest.raises(InputError, match=f"line 3: .* from the {column} '1' and from '2'"):
        ap(*inputs)
    assert ap(*inputs, as_given=True) == 1
    records = [
        {"image": "2.jpg", "class": "cat", "score": 1, "bbox": NEAR, column: n} for n in "12"
    ]
    with pytest.raises(InputError, match="score each by itself"):
        ap(TRUTH, records, dt_layout="xywh")


def test_one_name_typed_in_two_ways_beside_its_id(sheets):
    rows = "image,class_id,class,conf,x1,y1,x2,y2\na,1,car,1,0,0,9,9\nb,1,{},1,0,0,9,9"
    assert ap(*sheets(rows.format("CAR"), rows.format("car"))) == 1
    with pytest.raises(InputError, match="named 'bus' here and 'car' above"):
        ap(*sheets(rows.format("bus"), rows.format("car")))


def test_a_column_that_tells_no_images_apart_changes_nothing(sheets):
    rows = "split,image,label,conf,x1,y1,x2,y2\n{},a,car,1,0,0,9,9"
    assert ap(*sheets(rows.format("val"), rows.format("valid"))) == 1


@pytest.mark.parametrize(
    "line", ["# a,cat,1,20,20,29,29", "#a,cat,1,20,20,29,29", "a,-1,-1,-1,-1,-1,-1"]
)
def test_comments_and_padding_are_no_objects(line, sheets):
    rows = "image,class,score,x1,y1,x2,y2\na,cat,1,0,0,9,9\n"
    result = refmap.evaluate(*sheets(rows + line, rows))
    assert (result.metrics["AP"], list(result.classes), result.warnings) == (1, ["cat"], [])


def test_a_name_that_begins_as_a_comment_does(sheets, tmp_path):
    truth, _ = sheets('image,class,x1,y1,x2,y2\na,#2 tin,0,0,9,9\na,"tin, 1/2""",0,0,9,9', "")
    found = write(
        tmp_path / "dt/a.txt", '#2 tin .9 0 0 9 9\ntin, 1/2" .9 0 0 9 9\n# tin .9 0 0 9 9'
    )
    assert ap(truth, found.parent, dt_layout="xyxy") == 1
    write(found, "tin .9 0 0 9 9\n#cup .9 0 0 9 9")
    with pytest.raises(InputError, match="line 2: '#cup' could be a name, or start a comment"):
        ap(truth, found.parent, dt_layout="xyxy")


def test_files_in_a_subfolder_are_not_passed_over(tmp_path):
    for name in ("a.xml", "night/b.xml"):
        write(tmp_path / name, XML.format("cat", CORNERS))
    with pytest.raises(InputError, match=r"subfolder, such as .*b\.xml"):
        ap(tmp_path, [], "voc2010")
    assert refmap.evaluate(tmp_path, [], "voc2010", as_given=True).inputs.counts()["objects"] == 1


def test_voc_results_are_scored_on_the_set_that_they_are_named_for(tmp_path):
    for name in "ab":
        write(tmp_path / f"Annotations/{name}.xml", XML.format("cat", CORNERS))
    write(tmp_path / "ImageSets/Main/val.txt", "a")
    write(tmp_path / "results/comp1_cls_val_cat.txt", "a 0.9")
    found = write(tmp_path / "results/comp4_det_val_cat.txt", "a 0.9 10 10 50 50")
    inputs = tmp_path / "Annotations", found.parent, "voc2010"
    result = refmap.evaluate(*inputs)
    assert result.metrics["AP"] == 1 and "images=1#" in result.signature
    assert ap(*inputs, as_given=True) == 0.5
    write(found, "b 0.9 10 10 50 50")
    with pytest.raises(InputError, match=r"named for .*val\.txt, which lacks this image"):
        ap(*inputs)


@pytest.mark.parametrize("encoding", ["GB2312", "Shift_JIS", "UTF-16"])
def test_xml_in_the_encoding_that_it_declares(encoding, tmp_path):
    text = f'<?xml version="1.0" encoding="{encoding}"?>' + XML.format("猫", CORNERS)
    (tmp_path / "a.xml").write_bytes(text.encode(encoding))
    assert ap(tmp_path, [["a", "猫", 1, *NEAR]], "coco", dt_layout="xywh") == 1


@pytest.mark.parametrize("name", ["dt.jsonl", "dt.json", "dt.jsonl.gz", "dt.csv.gz"])
@pytest.mark.parametrize("count", [1, 2])
def test_json_lines_and_gzip(name, count, tmp_path):
    text = "".join(json.dumps(hit) + "\r\n\r\n" for hit in HITS[:count])
    if "csv" in name:
        rows = ["image_id,class_id,score,x,y,w,h", "1,1,1,10,10,40,40", "2,2,1,200,200,40,40"]
        text = "\n".join(rows[: count + 1])
    (tmp_path / name).write_bytes((gzip.compress if "gz" in name else bytes)(text.encode()))
    assert ap(TRUTH, tmp_path / name) == count / 2


def test_gzip_that_is_cut_short_or_past_the_limit(tmp_path, monkeypatch):
    (tmp_path / "a.json.gz").write_bytes(gzip.compress(b"[]" + b" " * 999)[:-9])
    with pytest.raises(InputError, match="not valid gzip"):
        ap(TRUTH, tmp_path / "a.json.gz")
    monkeypatch.setattr("refmap.formats.files.LARGEST_UNPACKED", 99)
    with pytest.raises(InputError, match="past the limit"):
        ap(TRUTH, tmp_path / "a.json.gz")


@pytest.mark.parametrize(
    "box",
    [
        {"x_min": 10, "y_min": 10, "x_max": 50, "y_max": 50, "tracker_id": ""},
        {"box": {"x1": 10, "y1": 10, "x2": 50, "y2": 50}},
    ],
)
def test_records_with_a_key_for_each_number(box):
    found = [{"image": "2.jpg", "class_id": 0, "class_name": "cat", "confidence": 0.9, **box}]
    assert ap(TRUTH, found) == 0.5


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", "<annotations><version/><image/></annotations>", "CVAT XML.*COCO"),
        ("a.xml", "<annotation><imagesize/><object><polygon/></object></annotation>", "LabelMe"),
        ("a.json", '{"version": "5", "shapes": [], "imagePath": "a.jpg"}', "LabelMe.*COCO"),
        ("folder/a.json", '{"version": "5", "shapes": []}', "LabelMe.*COCO"),
        ("a.json", '[{"data": {"image": "a.jpg"}, "annotations": []}]', "Label Studio.*COCO"),
        ("a.json", '{"data": {"image": "a.jpg"}, "annotations": [{"result": []}]}', "Label Studio"),
        (
            "a.json",
            '[{"image": "a.jpg", "label": [], "annotator": 1, "annotation_id": 1}]',
            "Studio",
        ),
        ("a.json", '[{"image_id": 1, "instances": []}]', "'instances'.*no known format"),
        ("a.json", '{"predictions": []}', "no known format: refmap reads COCO"),
        ("a.xml", "<annotation><object><robndbox/></object></annotation>", "rotated"),
        ("a.csv", "image,class,cx,cy,w,h,angle\na,cat,9,9,5,5,30", "line 2: .*rotated"),
        ("a.csv", "image,class,x1,y1,x2,y2,x3,y3,x4,y4", "rotated"),
        ("a.json", '[{"image_id": 1, "category_id": 1, "rbox": [1, 1, 1, 1, 1]}]', "rotated"),
    ],
)
def test_a_format_that_is_not_read_is_named(name, content, message, tmp_path):
    write(tmp_path / name, content)
    with pytest.raises(InputError, match=message):
        ap(tmp_path / name.split("/")[0], [], "coco")


def test_images_of_two_folders_are_not_one(tmp_path):
    truth = write(tmp_path / "gt.csv", "image,class,x1,y1,x2,y2\n1.jpg,cat,10,10,50,50")
    rows = "a/1.jpg,cat,0.5,10,10,50,50\nb/1.jpg,cat,0.9,70,70,90,90"
    found = write(tmp_path / "dt.csv", f"image,class,score,x1,y1,x2,y2\n{rows}")
    with pytest.raises(InputError, match="would be scored as one image"):
        ap(truth, found)
    assert ap(truth, found, as_given=True) == 0.5


def test_dota_labels_may_hold_no_object(tmp_path):
    labels = write(tmp_path / "labelTxt/P1.txt", "imagesource:GoogleEarth\ngsd:0.1\n").parent
    assert ap(labels, [], protocol="dota") is None


KITTI = "Car 0.00 0 -1.58 587.01 173.33 614.12 200.12 1.65 1.67 3.64 -0.65 1.71 46.70 -1.59"


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("KITTI", KITTI),
        ("KITTI", f"0 -1 {KITTI}"),
        ("MOT", "1,1,912,484,97,109,0,7,1"),
        ("MOT", "1,-1,794.27,247.59,71.245,174.88,4.56,-1,-1,-1"),
    ],
)
def test_other_text_formats_are_named(name, line, tmp_path):
    path = write(tmp_path / "gt/000001.txt", f"{line}\n{line}\n")
    for given in (path, path.parent):
        with pytest.raises(InputError, match=f"is {name} text"):
            ap(given, [])


def test_keypoints_with_y_first():
    def poses(order, shift=0):
        points = [
            [(7 * n + 11 * k) % 60 + shift, 200 + 5 * k] for n in range(12) for k in range(17)
        ]
        flat = [number for point in points for number in (*point[::order], 2)]
        row = {"category_id": 1, "area": 5000, "score": 0.9}
        return [row | {"image_id": n, "keypoints": flat[51 * n :][:51]} for n in range(12)]

    truth = {"annotations": poses(1)}
    assert ap(truth, poses(1), iou_type="keypoints") == 1
    assert ap(truth, poses(1, shift=300), iou_type="keypoints") == 0  # only a poor detector
    with pytest.raises(InputError, match="y first"):
        ap(truth, poses(-1, shift=1), iou_type="keypoints")
    assert ap(truth, poses(-1), iou_type="keypoints", as_given=True) == 0


def test_a_class_map_gives_each_class_one_meaning():
    with pytest.raises(InputError, match="names '1' twice"):
        ap(TRUTH, HITS, class_map="1=cat,1=dog")
