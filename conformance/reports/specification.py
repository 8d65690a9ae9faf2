"""The specification's own words for a rule or a tier, for a page that must stand alone."""

import re
from functools import cache
from importlib.resources import files

from markdown_it import MarkdownIt
from markupsafe import Markup

RULE = re.compile(r"^### (\w+)\. .*?\n(.*?)^- Authority", re.MULTILINE | re.DOTALL)
TIER = re.compile(r"^\| `(\w+)` \| (.+) \| (Always counts|Counts with.*|Reported only) \|$", re.M)
LINK = re.compile(r"\[([^\]]+)\]\([^)]+\)")


@cache
def specification() -> str:
    """The file is a link to the one in docs/, and a build copies what it points to."""
    return LINK.sub(r"\1", files(__package__).joinpath("specification.md").read_text("utf-8"))


def as_html(markdown: str) -> Markup:
    return Markup(MarkdownIt("js-default").render(markdown))


def rule_texts() -> dict[str, str]:
    return dict(RULE.findall(specification()))


def tier_texts() -> dict[str, str]:
    return {tier: f"{holds}. {effect}." for tier, holds, effect in TIER.findall(specification())}
