"""The faults in keeping state that refmap names: for each, the mistake and the fix."""

ACCUMULATE = (
    "Keep each detection's score and outcome, and each class's count of objects. "
    "Rank and integrate once, in compute."
)
EVERY_BATCH = "Count every batch: objects with no detection are missed, and the reverse are false."

FAULTS = {
    "state-shared-between-instances": (
        "Instances share their state, so one metric's batches change another's answer.",
        "Make each list and cache in __init__: not on the class, in a module or as a default.",
    ),
    "mean-of-batch-aps": ("The answer is a mean of each batch's own AP.", ACCUMULATE),
    "only-last-batch-kept": (
        "Each update replaces the state, so only the last batch is scored.",
        "Add to the state in update.",
    ),
    "only-first-batch-kept": (
        "Updates after the first are lost.",
        "Add to the state in every update.",
    ),
    "image-index-restarts-each-batch": (
        "Images are numbered within their batch, so those of different batches are taken for one.",
        "Key images by their ids, or add the count of images so far to the index.",
    ),
    "ranked-within-each-batch": (
        "Detections are ranked within each batch, and the batches are joined end to end.",
        "Sort all of a class's detections by score in compute.",
    ),
    "short-batch-dropped": (
        "A batch with fewer images than the others, or than some limit, is left out.",
        "Score every batch, whatever its length. Do not use drop_last in evaluation.",
    ),
    "image-lost-from-each-batch": (
        "The first or the last image of every batch is left out.",
        "Check the bounds of the loop over a batch.",
    ),
    "empty-batch-dropped": (
        "A batch with no detections, or with no objects, is left out whole.",
        EVERY_BATCH,
    ),
    "empty-batch-mishandled": (
        "A batch with no detections, no objects or no images spoils the answer.",
        EVERY_BATCH,
    ),
    "right-only-image-by-image": (
        "The answer is right with one image a batch, and wrong with more.",
        "In update, score every image of the batch, each against its own objects.",
    ),
    "answer-depends-on-batches": (
        "The same images give another answer when they come in several batches.",
        ACCUMULATE,
    ),
    "compute-cached": (
        "compute keeps its first answer, though more batches have come since.",
        "Drop the kept answer in update, merge and reset.",
    ),
    "compute-clears-state": (
        "compute empties the state, so a later answer lacks the batches before it.",
        "Leave the state as it is in compute, and empty it in reset.",
    ),
    "compute-changes-state": (
        "compute changes the state, so computing once changes the next answer.",
        "Sort, accumulate and mark matches on copies, and keep none of them.",
    ),
    "reset-incomplete": (
        "After reset, the metric does not act as a new one does.",
        "In reset, make every list, count and cache anew, as __init__ does.",
    ),
    "merge-loses-state": (
        "merge leaves out a worker's state.",
        "Add all of the other's state to this one's, and keep what this one had.",
    ),
    "merge-averages-aps": ("merge takes a mean of the workers' own APs.", ACCUMULATE),
    "merge-confuses-images": (
        "Each worker numbers its own images, so merge takes those of different workers for one.",
        "Key images by their ids, or renumber the other's images in merge.",
    ),
    "merge-changes-answer": (
        "Merged workers give another answer than one worker with all the images.",
        "Merge every list and count, for classes that only one worker saw too, and drop any cache.",
    ),
    "merge-aliases-state": (
        "merge keeps the other worker's own lists, so later calls on that worker change this one.",
        "Copy what merge takes from the other.",
    ),
}
