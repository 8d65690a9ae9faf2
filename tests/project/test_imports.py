"""Imports go one way, and the light paths stay light."""

import ast
import subprocess
import sys

# Each part may import those before it, and none after.
REFERENCE = (
    "version errors terminal plain_text writing columns dataset settings definition "
    "engine geometry protocols formats literal result explain api report commands cli"
)
CONFORMANCE = (
    "progress documents cases wording suite shrinking adapters grading deviations diagnosis "
    "state certification locating identification strategies fuzzing reports "
    "specimens api pytest_cases pytest_plugin commands cli"
)


def imported_parts(
    path,
    package,
):
    """The top-level parts of the package that a file imports, even inside functions."""
    depth = len(path.relative_to(package).parts)
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level == depth:
            yield from [node.module.split(".")[0]] if node.module else (n.name for n in node.names)


def test_the_references_parts_import_one_way(root):
    order, package = REFERENCE.split(), root / "refmap"
    for path in set(package.rglob("*.py")) - {package / "__init__.py"}:
        own = path.relative_to(package).parts[0].removesuffix(".py")
        later = set(order[order.index(own) + 1 :])
        assert not later.intersection(imported_parts(path, package)), path


def test_the_reference_never_names_the_conformance_package(root):
    for path in (root / "refmap").rglob("*.py"):
        assert "refmap_conformance" not in path.read_text(encoding="utf-8"), path


def test_the_conformance_packages_parts_import_one_way(root):
    order, package = CONFORMANCE.split(), root / "conformance"
    for path in set(package.rglob("*.py")) - {package / "__init__.py"}:
        own = path.relative_to(package).parts[0].removesuffix(".py")
        imported = set(imported_parts(path, package))
        assert imported <= set(order[: order.index(own) + 1]), path


def test_the_conformance_package_imports_itself_only_relatively(root):
    """An absolute import would escape the test above."""
    for path in (root / "conformance").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert "refmap_conformance" not in ast.unparse(node), path


def test_scoring_boxes_imports_neither_the_oracle_nor_a_heavy_library(root):
    code = (
        "import sys, refmap, refmap_conformance.cli; "
        "refmap.evaluate('ground_truth.json', 'detections.json'); "
        "print(*sys.modules)"
    )
    folder = root / "fixtures" / "example"
    modules = subprocess.check_output([sys.executable, "-c", code], cwd=folder, text=True).split()
    heavy = {"pycocotools", "matplotlib", "hypothesis", "jinja2", "rich", "yaml", "PIL", "torch"}
    assert "numpy" in modules
    assert not heavy.intersection(modules)
