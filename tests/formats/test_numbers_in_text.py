"""Numbers in text are read as Python reads them, whichever way they are spelt."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from saved_formats import write

import refmap
from refmap.formats.readers import text_rows
from refmap.formats.readers.decimals import numbers_in
from refmap.formats.readers.spreadsheet import cells

SPELLINGS = st.from_regex(r"-?(0|[1-9][0-9]{0,24})(\.[0-9]{1,30})?(e-?[0-9]{1,3})?", fullmatch=True)
TRUTH = {"annotations": [{"image_id": "a", "category_id": "cat", "bbox": [10, 10, 40, 40]}]}


@given(st.lists(SPELLINGS | st.floats().map(repr), min_size=1))
def test_every_digit_counts(texts):
    np.testing.assert_array_equal(numbers_in("\n".join(texts)), list(map(float, texts)))


def test_spellings_that_json_lacks():
    assert numbers_in(".5\n+1\n007\n2.\n 3 ").tolist() == [0.5, 1, 7, 2, 3]


@pytest.mark.parametrize(
    "text", ["", " ", "1\n", "1\n\n2", "1,2", "1 2", "1_0", "٣", "null", "true", '"1"', "1]", "[1]"]
)
def test_what_is_not_a_number_on_each_line(text):
    assert numbers_in(text) is None


@pytest.fixture
def two_rows_at_a_time(monkeypatch):
    for module in (cells, text_rows):
        monkeypatch.setattr(module, "ROWS_AT_A_TIME", 2)


@pytest.mark.usefixtures("two_rows_at_a_time")
@pytest.mark.parametrize("name", ["dt.csv", "dt/a.txt"])
@pytest.mark.parametrize("wrong", ["x", "nan"])
@pytest.mark.parametrize("row", range(5))
def test_a_wrong_row_is_named_wherever_it_stands(row, wrong, name, tmp_path):
    rows = [f"cat {wrong if at == row else 0.5} 1 2 3 4" for at in range(5)]
    if name == "dt.csv":
        rows = [f"a {each}" for each in rows]
    write(tmp_path / name, "\n".join(["image class score xmin ymin xmax ymax", "", *rows]))
    with pytest.raises(refmap.InputError, match=f"line {row + 3}: "):
        refmap.evaluate(TRUTH, tmp_path / name.split("/")[0], dt_layout="xyxy", confidence="first")


@pytest.mark.usefixtures("two_rows_at_a_time")
def test_the_whole_file_shows_what_its_commas_mean(tmp_path):
    def widths(last):
        rows = ["image;class;score;x;y;w;h", *["a;cat;1;0;0;1,250;9"] * 4, f"a;cat;{last};0;0;9;9"]
        result = refmap.evaluate(TRUTH, write(tmp_path / "dt.csv", "\n".join(rows)))
        return result.inputs.dataset.detections.box[:, 2].tolist()

    assert widths("0,5") == [1.25] * 4 + [9]
    for last in ("1", "0.5"):
        with pytest.raises(refmap.InputError, match="decimals or thousands"):
            widths(last)


@pytest.mark.usefixtures("two_rows_at_a_time")
@pytest.mark.parametrize("row", range(4))
def test_an_open_quote_loses_no_row_wherever_it_stands(row, tmp_path):
    rows = ['a,cat,1,2,3,4,"0.5' if at == row else "a,cat,1,2,3,4,0.5" for at in range(4)]
    path = write(tmp_path / "dt.csv", "\n".join(["image,class,x,y,w,h,score", *rows]))
    try:
        assert refmap.evaluate(TRUTH, path).inputs.dataset.detections.score.tolist() == [0.5] * 4
    except refmap.InputError as error:
        assert "quotes" in str(error)
