"""What an edit may put in: words that are easily mistaken for each other, and common repairs."""

# Each is often written for the others of its group. _ stands for a space in an operator.
OPERATORS = ("< <=", "> >=", "== !=", "+ -", "/ //", "and or", "& |", "in not_in")
RELATED_OPERATORS = ("< <= > >= == !=", "+ - * /", "* **", "is is_not")
WORDS = (
    "min max",
    "minimum maximum",
    "argmin argmax",
    "any all",
    "floor ceil round",
    "sum mean max",
    "mean nanmean",
    "mean median",
    "left right",
    "bisect_left bisect_right",
    "zeros ones",
    "zeros_like ones_like",
    "append extend",
    "logical_and logical_or",
    "sort argsort",
    "cumsum sum",
    "quicksort stable",
    "union intersection",
    "keys values",
    "C F",
)
NARROW_TYPES = ("int", "int8", "uint8", "int16", "uint16", "int32", "float16", "float32", "half")
WIDE_TYPES = ("float", "float64", "int64")

# The numbers of the protocols: thresholds, recall levels, max detections and area ranges.
FIELD_NUMBERS = (0, 1, 2, -1, 0.5, 0.75, 0.95, 0.05, 10, 11, 100, 101, 32, 96, 1024, 9216, 1e10)
FIELD_FLAGS = ("iscrowd", "difficult", "num_keypoints")
FLAG_WORDS = "crowd|ign|difficult|hard"  # a pattern for the names of their own flags
FIELD_KEYS = ("area", "score", "bbox", *FIELD_FLAGS)
# Whole expressions. `np` stands for the file's own name for numpy.
GRIDS = (
    "np.linspace(0.5, 0.95, 10)",
    "np.linspace(0, 1, 101)",
    "np.linspace(0, 1, 11)",
    "np.arange(0, 1.1, 0.1)",
)

# What is often left out, with its cost. {} stands for the expression.
NUMBER_REPAIRS = {
    "{} + 1": 2,
    "{} - 1": 2,
    "max({}, 0)": 2,
    "-{}": 2.5,
    "abs({})": 4,
    "{} ** 2": 3.5,
    "{} / 2": 3.5,
    "{} * 2": 3.5,
    "float({})": 3.5,
}
ARRAY_REPAIRS = {
    "np.maximum({}, 0)": 2,
    "{}.copy()": 1.5,
    "{}[::-1]": 2.5,
    "~{}": 2.5,
    "np.maximum.accumulate({}[::-1])[::-1]": 3.5,
    "{}[~np.isnan({})]": 4,
}
LIST_REPAIRS = {"reversed({})": 2, "sorted({})": 3.5, "{}[:100]": 4}
KEYWORDS = {
    "argsort": ('kind="stable"',),
    "sort": ("reverse=True", "descending=True"),
    "sorted": ("reverse=True",),
    "searchsorted": ('side="left"', 'side="right"'),
    "reshape": ('order="F"',),
    "ravel": ('order="F"',),
    "flatten": ('order="F"',),
}


# Idioms that are often written wrongly: a pattern for a whole expression, and what was meant.
IDIOMS = (
    (r"\[(\[\]|\{\}|set\(\)|\[.*\] \* .*)\] \* (.+)", r"[\1 for _ in range(\2)]"),
    (r"(.+)\[(-1|0)\]", r"(\1[\2] if len(\1) else 0.0)"),
    (r"(.+)\[(-1|0)\]", r"max(\1)"),
    (r"(.+)\[:-1\]", r"\1[1:]"),
    (r"(.+)\[1:\]", r"\1[:-1]"),
    (r"(.+)\[-(\w+):\]", r"\1[:\2]"),
    (r"(.+)\[(\w+):\]", r"\1[:\2]"),
    (r"(.+)\.(\w+\([^()]*\))\.(\w+\([^()]*\))", r"\1.\3.\2"),
    (r"range\(([^,]+)\)", r"range(1, \1 + 1)"),
    (r"range\(1, (.+) \+ 1\)", r"range(\1)"),
    (r"len\((\w+)\)", r"sum(~\1)"),
    (r"len\((\w+)\)", r"sum(\1)"),
    (r"len\((\w+)\)", r"sum(map(len, \1.values()))"),
    (r"(\w+)\.shape\[(-?\d)\]", r"\1.sum(axis=\2)"),
    (r"(\w+)\.zeros\(([^,]+)\)", r"\1.full(\2, \1.nan)"),
    (r"(\w+)\.nan_to_num\((\w+)\)", r"\2[~\1.isnan(\2)]"),
    (r"bool\((.+)\)", r"bool(int(\1))"),
    (r"max\((\w+)\)", r"(max(\1) - min(\1))"),
    (r"(\w+) ([*/]) (\w+) ?\*\* ?2", r"(\1 \2 \3) ** 2"),
    (r"(.+) ([-+]) (.+) ([*/]) (.+)", r"((\1 \2 \3) \4 \5)"),
)
