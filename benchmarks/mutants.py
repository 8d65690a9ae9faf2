"""Mutation testing of the reference: python benchmarks/mutants.py [FILE | FOLDER ...]

mutmut makes the mutants. Each is tried in a forked process that imports a scratch copy of refmap
afresh, so no cache or module-level value outlives a mutant. See docs/mutation-testing.md.
"""

import compileall
import contextlib
import difflib
import gc
import importlib.machinery
import io
import os
import random
import resource
import shutil
import signal
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import libcst
import msgspec
import pytest
from mutmut.mutation import file_mutation
from mutmut.mutation.mutators import mutation_operators
from mutmut.mutation.pragma_handling import get_ignored_lines

ROOT = Path(__file__).resolve().parent.parent
EQUIVALENTS = ROOT / "benchmarks" / "equivalent_mutants.toml"
LEAST_SCORE = 0.95
FIRST_CASES = 60
MOST_SECONDS, MOST_BYTES = 20, 4 << 30  # for one mutant; unchanged code needs a tenth of each

STEPS, SEARCH = "reference/test_steps.py", "reference/test_pair_search.py"
SETTINGS, SHAPES = "reference/test_settings.py", "reference/test_shape_overlaps.py"
GIVEN = ("shapes/test_given_overlaps.py", "reference/test_given_values.py")
ANY = ("bbox", "segm", "keypoints")

# For each file: the kinds of worked case that reach it, and the tests for what those leave alive.
OWN, ARITHMETIC = "reference/test_definition.py", "specification/test_stated_arithmetic.py"
SCREENING = "reference/test_screening.py"
DEFINITION = {
    "definition/records.py": (ANY, [OWN]),
    "definition/shared.py": (ANY, [OWN]),
    "definition/voc.py": (["bbox"], [OWN]),
    "definition/coco.py": (ANY, [OWN]),
    "definition/masks.py": (["segm"], [OWN, ARITHMETIC]),
    "definition/keypoints.py": (["keypoints"], [OWN, ARITHMETIC]),
    "definition/variants.py": ([], [OWN]),
    "definition/coco_json.py": (ANY, [OWN]),
}
RULES = {
    "engine/curves.py": (ANY, [STEPS, SETTINGS]),
    "geometry/boxes.py": (["bbox"], [STEPS, SEARCH]),
    "geometry/given.py": ([], GIVEN),
    "geometry/keypoints/overlap.py": (["keypoints"], [SHAPES, SCREENING]),
    "geometry/masks/coding.py": (["segm"], [SHAPES, SCREENING]),
    "geometry/masks/overlap.py": (["segm"], [SHAPES, SCREENING]),
    "engine/pairs.py": (ANY, [SEARCH, SCREENING]),
    "protocols/__init__.py": (ANY, [STEPS, SETTINGS, *GIVEN]),
    "protocols/coco.py": (ANY, [STEPS, SETTINGS]),
    "engine/protocol.py": (ANY, [STEPS]),
    "engine/steps.py": (ANY, [STEPS]),
    "protocols/voc.py": (ANY, [STEPS, SETTINGS]),
}
MACHINERY = {
    "engine/evaluation.py": (ANY, [STEPS]),
    "engine/matching.py": (ANY, [STEPS, SCREENING]),
    "engine/ordering.py": (ANY, [STEPS, SEARCH, "reference/test_ordering.py"]),
    "engine/summary.py": (ANY, [STEPS, SETTINGS]),
}
GROUPS = {"definition": DEFINITION, "rules": RULES, "machinery": MACHINERY}
CHECKS = DEFINITION | RULES | MACHINERY

FATES = FAILED, CRASHED, SURVIVED = "failed", "crashed", "survived"
EXIT_CODES = {10: FAILED, 11: SURVIVED} | {
    -cause: CRASHED for cause in (signal.SIGXCPU, signal.SIGSEGV, signal.SIGABRT)
}


@dataclass(frozen=True)
class Mutant:
    file: str
    name: str  # its function and its changed lines, which outlast edits elsewhere in the file
    source: str
    is_extra: bool = False  # in code that `mutmut run` leaves alone


class EverywhereVisitor(file_mutation.MutationVisitor):
    """mutmut skips what it cannot switch at run time. A fresh import has no such limit."""

    def _skip_node_and_children(self, node):
        return isinstance(node, libcst.Annotation | libcst.Decorator)


def mutants_of(file):
    source = Path("refmap", file).read_text(encoding="utf-8")
    module, usual, *_ = file_mutation.create_mutations(file, source)
    in_functions = {
        mutated(source, module, each)
        for each in usual
        if isinstance(each.contained_by_top_level_function, libcst.FunctionDef)
    }
    tree = libcst.MetadataWrapper(module)
    visitor = EverywhereVisitor(mutation_operators, get_ignored_lines(file, source, tree))
    tree.visit(visitor)
    for mutation in visitor.mutations:
        changed = mutated(source, module, mutation)
        owner = getattr(mutation.contained_by_top_level_function, "name", None)
        name = f"{owner.value if owner else 'module'}: {changed_lines(source, changed)}"
        yield Mutant(file, name, changed, is_extra=changed not in in_functions)


def mutated(source, module, mutation):
    lines, span = source.splitlines(keepends=True), mutation.source_span
    before = "".join(lines[: span.start_line - 1]) + lines[span.start_line - 1][: span.start_column]
    after = lines[span.end_line - 1][span.end_column :] + "".join(lines[span.end_line :])
    return before + module.code_for_node(mutation.mutated_node) + after


def changed_lines(source, changed):
    """The lines that are new or, if there are none, those that are gone. Comments are left out."""
    old, new = (
        [" ".join(line.partition("  # ")[0].split()) for line in text.splitlines()]
        for text in (source, changed)
    )
    edits = list(difflib.unified_diff(old, new, n=0))[2:]
    added, removed = (" ".join(line[1:] for line in edits if line[0] == sign) for sign in "+-")
    return added or f"without {removed}"


def enter_copy(scratch):
    """The copy comes first on the path, ahead of an editable install."""
    packages = {"refmap": "refmap", "conformance": "refmap_conformance", "tests": "tests"}
    for folder, name in (packages | {"fixtures": "refmap_fixtures"}).items():
        shutil.copytree(ROOT / folder, scratch / name, ignore=shutil.ignore_patterns("__pycache__"))
    compileall.compile_dir(scratch / "refmap", quiet=1)
    (scratch / "setup.cfg").write_text("[mutmut]\nsource_paths=refmap\n")
    os.chdir(scratch)
    sys.path[:0] = [str(scratch), str(scratch / "tests" / "support")]
    os.environ |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "OPENBLAS_NUM_THREADS": "1"}


def load_cases():
    """The worked cases as plain values. The libraries stay imported, and refmap does not."""
    import pycocotools.cocoeval  # noqa: F401
    from by_definition import DEFINED

    from refmap_conformance.suite.worked import worked_cases

    cases = [
        (case.question, case.expected.metrics | case.expected.classes)
        for protocol, iou_type in DEFINED
        for case in worked_cases(protocol, iou_type)
        if case.expected
    ]
    random.Random(0).shuffle(cases)  # so that every topic comes up early
    for name in [name for name in sys.modules if name.startswith(("refmap", "by_definition"))]:
        del sys.modules[name]
    with contextlib.redirect_stdout(io.StringIO()):
        pytest.main(["--version", "--version"])  # imports its plugins once, for every fork
    gc.collect()
    gc.freeze()
    return cases


def install(mutant):
    """Importing the mutant's file now runs its source, whatever bytecode is cached."""
    loader, path = importlib.machinery.SourceFileLoader, str(Path.cwd() / "refmap" / mutant.file)
    code, usual = compile(mutant.source, path, "exec"), loader.get_code
    loader.get_code = lambda self, name: code if self.path == path else usual(self, name)


def engines_answer(case_input):
    from refmap_conformance.cases.case import reference_answer

    answer = reference_answer(case_input)
    return answer.metrics | answer.classes


def definitions_answer(case_input):
    from by_definition import evaluate

    metrics = evaluate(case_input)
    return metrics.pop("classes") | metrics


def passes_cases(cases, answer):
    try:
        return all(is_right(answer(case_input), expected) for case_input, expected in cases)
    except Exception:
        return False


def is_right(given, expected):
    return given.keys() == expected.keys() and all(
        given[key] is None if value is None else abs(given[key] - value) <= 1e-12
        for key, value in expected.items()
    )


def passes_tests(tests):
    options = ["-x", "--tb=no", "--assert=plain", "--noconftest", "-p", "no:cacheprovider"]
    options += [
        "-k",
        "not (test_box_overlaps_that_are_given or readme or a_copy)",
    ]  # they read other files
    return pytest.main([*options, *(f"tests/{test}" for test in tests)]) == pytest.ExitCode.OK


def survives(mutant, cases):
    """The cheapest checks come first."""
    iou_types, tests = CHECKS[mutant.file]
    cases = [case for case in cases if case[0]["iou_type"] in iou_types]
    install(mutant)
    first, rest = cases[:FIRST_CASES], cases[FIRST_CASES:]
    answer = definitions_answer if mutant.file in DEFINITION else engines_answer
    return passes_cases(first, answer) and passes_tests(tests) and passes_cases(rest, answer)


def fate(mutant, cases):
    if (child := os.fork()) == 0:
        code = 1
        try:
            for stream in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS + 1))
            resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
            code = 11 if survives(mutant, cases) else 10
        finally:
            os._exit(code)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if code not in EXIT_CODES:
        sys.exit(f"{mutant.file}: could not try {mutant.name} (exit code {code})")
    return EXIT_CODES[code]


def check_controls(file, cases):
    """Kills mean nothing if the unchanged file fails, nor survivors if the file is not loaded."""
    unchanged = Mutant(file, "unchanged", Path("refmap", file).read_text(encoding="utf-8"))
    if fate(unchanged, cases) != SURVIVED:
        sys.exit(f"{file}: the cases or tests fail on unchanged code")
    if fate(replace(unchanged, source=unchanged.source + "\n1 / 0\n"), cases) == SURVIVED:
        sys.exit(f"{file}: the tests do not import the mutated code")


def print_row(title, fates):
    """Returns the share killed. Equivalent mutants count as survivors."""
    count = Counter(fates)
    score = 1 - count[SURVIVED] / len(fates)
    cells = "".join(f"{count[each]:>9}" for each in FATES)
    print(f"{title:<32}{len(fates):>8}{cells}{score:>8.1%}", flush=True)
    return score


def complaints(fates, files):
    listed = {
        (file, name)
        for file, groups in msgspec.toml.decode(EQUIVALENTS.read_bytes()).items()
        for group in groups
        for name in group["mutants"]
        if file in files
    }
    survivors = {(mutant.file, mutant.name) for mutant, end in fates if end == SURVIVED}
    return [
        *(f"survived: {file}: {name}" for file, name in sorted(survivors - listed)),
        *(f"listed, but killed or gone: {f}: {name}" for f, name in sorted(listed - survivors)),
    ]


def measure(files, cases):
    heads = "".join(f"{each:>9}" for each in FATES)
    print(f"{'':<32} mutants{heads}  killed")
    fates, problems = [], []
    for file in files:
        check_controls(file, cases)
        found = [(mutant, fate(mutant, cases)) for mutant in mutants_of(file)]
        print_row(file, [end for _, end in found])
        fates += found
    for title, group in GROUPS.items():
        if group.keys() <= set(files):
            ends = [(mutant.is_extra, end) for mutant, end in fates if mutant.file in group]
            score = print_row(f"{title}: mutmut's own", [end for extra, end in ends if not extra])
            print_row(f"{title}: with the extra", [end for _, end in ends])
            if group is not MACHINERY and score < LEAST_SCORE:
                problems.append(f"under {LEAST_SCORE:.0%} of the mutants were killed: {title}")
    return problems + complaints(fates, files)


def files_under(name):
    return [file for file in CHECKS if Path(file).is_relative_to(name)] or [name]


def main(names):
    files = [file for name in names for file in files_under(name)]
    if unknown := set(files) - CHECKS.keys():
        sys.exit(f"{min(unknown)} is not mutated: choose from {', '.join(CHECKS)}")
    with tempfile.TemporaryDirectory() as scratch:
        enter_copy(Path(scratch).resolve())
        problems = measure(files or list(CHECKS), load_cases())
        os.chdir(ROOT)
    sys.exit("\n".join(problems) or 0)


if __name__ == "__main__":
    main(sys.argv[1:])
