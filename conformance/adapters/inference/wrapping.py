"""Breaks the long lines of a written adapter, since people will read it."""

from __future__ import annotations

import re

WIDTH = 100
TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[][(){}]|, | for | if ')


def wrapped(source: str) -> str:
    return "\n".join(part for line in source.split("\n") for part in broken(line))


def broken(line: str) -> list[str]:
    """Opens the line's widest pair of brackets, and puts each item or clause on a line."""
    pairs, breaks, opened = [], [], []
    for token in TOKEN.finditer(line):
        if token[0] in "([{":
            opened.append(token.end())
        elif token[0] in ")]}" and opened:
            pairs.append((opened.pop(), token.start()))
        elif token[0][0] != '"' and opened:
            breaks.append((opened[-1], token))
    if len(line) <= WIDTH or not pairs:
        return [line]
    start, end = max(pairs, key=lambda pair: pair[1] - pair[0])
    margin = line[: len(line) - len(line.lstrip())]
    tokens = [token for owner, token in breaks if owner == start]
    is_comprehension = any(token[0] == " for " for token in tokens)
    cuts = [token.start() + 1 for token in tokens if (token[0] != ", ") == is_comprehension]
    if len(margin) + 4 + end - start <= WIDTH:
        cuts = []
    edges = zip([start, *cuts], [*cuts, end])
    inner = [f"{margin}    {line[left:right].strip()}" for left, right in edges]
    if cuts and not is_comprehension:
        inner[-1] = inner[-1].rstrip(",") + ","
    return [line[:start], *(part for each in inner for part in broken(each)), margin + line[end:]]
