"""The docs' commands and examples run, and print what the docs say that they print.

A `console` block holds commands, each after `$ `, and their output; a line `...` stands for any
lines, and `...` within a line for any text. A block that starts with a comment naming a file is
saved under that name. Any other `python` block is run, after the page's earlier ones.
"""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"# ([\w/]+\.\w+)\n")


def pattern_of(output):
    lines = (line.rstrip() for line in output.strip("\n").splitlines())
    return "".join(
        "(?:.*\n)*?" if line.strip() == "..." else re.escape(line).replace(r"\.\.\.", ".*") + "\n"
        for line in lines
    )


def run(command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        command,
        cwd=folder,
        env=os.environ | {"PATH": path, "COLUMNS": "100"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


def check_console(block, folder):
    for command, output in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
        done = run(["bash", "-c", command], folder)
        printed = "".join(line.rstrip() + "\n" for line in done.stdout.strip("\n").splitlines())
        assert "Traceback" not in printed, printed
        if output.strip():
            assert re.fullmatch(pattern_of(output), printed), f"$ {command}\n{printed}"
        else:
            assert done.returncode == 0, f"$ {command}\n{printed}"


def blocks_of(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if {"console", "python"} & dict(blocks_of(page)).keys()],
    ids=lambda page: page.name,
)
def test_the_examples_run(page, tmp_path):
    for name in ("fixtures", "examples"):
        shutil.copytree(ROOT / name, tmp_path / name)
    program = []
    for language, block in blocks_of(page):
        if named := FILE_NAME.match(block):
            (tmp_path / named[1]).write_text(block, encoding="utf-8")
        elif language == "console":
            check_console(block, tmp_path)
        elif language == "python":
            program.append(block)
    done = run([sys.executable, "-c", "\n".join(program)], tmp_path)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert not [link for link in links if not (page.parent / link).exists()]


def test_the_generated_pages_are_current():
    script = runpy.run_path(str(ROOT / "docs" / "make_references.py"))
    for name, page in script["PAGES"].items():
        stored = (ROOT / "docs" / name).read_text(encoding="utf-8")
        # Words alone are compared, since click's wrapping differs between its versions.
        assert stored.split() == (script["GENERATED"] + page()).split(), "run make_references.py"
