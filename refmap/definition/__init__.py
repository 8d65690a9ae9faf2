"""Average precision, as docs/specification.md defines it, in plain Python.

Each rule is a function or a constant that opens with the rule's id. The few functions without an id
join the rules up. Read the files in this order:

    records.py         S1, S9      what goes in
    shared.py          S2-S8, S10  ranking, precision and recall, the envelope, means
    voc.py             V1-V11      PASCAL VOC 2007, and 2010 to 2012
    coco.py            C1-C13      COCO
    masks.py           M1-M4       masks in place of boxes
    keypoints.py       K1-K4       keypoints in place of boxes
    quadrilaterals.py  Q1-Q3       oriented boxes
    lvis.py            L1-L7       LVIS, and its fixed AP
    dota.py            D1-D3       DOTA
    open_images.py     O1-O6       the Open Images Challenge
    variants.py                    changes that a caller may declare
    coco_json.py                   records from COCO's two files

Nothing here is tuned for speed, and the input is taken to be valid (S9). The folder needs only
Python's standard library, so you can copy it out, and call it from beside the copy:

>>> from definition import coco, voc
>>> from definition.records import Box, Detection, Object
>>> objects = [Object(image=1, category="cat", box=Box(10, 10, 40, 40))]
>>> detections = [
...     Detection(image=1, category="cat", score=0.9, box=Box(70, 70, 40, 40)),  # IoU 0
...     Detection(image=1, category="cat", score=0.8, box=Box(10, 10, 40, 29)),  # IoU 0.725
... ]
>>> metrics = coco.evaluate(objects, detections).metrics
>>> metrics["AP50"], metrics["AP75"], metrics["AP"]
(0.5, 0.0, 0.25)
>>> voc.evaluate(objects, detections, voc.VOC2007).metrics
{'AP': 0.5}
"""
