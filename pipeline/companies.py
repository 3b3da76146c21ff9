"""Company names."""

import re
from collections.abc import Iterable

from pipeline.text import squeeze

_FORMS = (
    r"(?i:g?gmbh(?: ?& ?co\.?(?: ?kg)?)?|mbh|ohg|gbr|(?:pvt\.? |pty\.? |pte\.? |private |co\.?,? )?(?:ltd|limited)"
    r"|llc|llp|inc|incorporated|corp|corporation|plc|sarl|sasu|eurl|sprl|bvba|s[do]n\.? ?bhd|bhd|berhad"
    r"|b\.v|n\.v|s\.a\.s|s\.a\.r\.l|s\.a|s\.l\.u|s\.l|s\.r\.l|srl|s\.p\.a|(?:spol\. )?s\.? ?r\.o|a\.s|d\.d|d\.o\.o"
    r"|sp\. z o\.o|e\.v|e\.k|v\.o\.f|n\.a|l\.p)|(?:[a-z]\.){2,4}[a-z]|AG|KG|UG|SE|SAS|SA|SL|BV|NV|AB|Oy|ApS|A/S|S/B|SpA"
)
LEGAL_FORM = re.compile(rf"(?<=[ ,-])(?:{_FORMS})(?![\w-])\.?")
_ARTICLES = {"", "the", "le", "la", "les", "el", "il", "de", "der", "die", "das", "het"}
_TRADES = {
    "hotel",
    "restaurant",
    "restoran",
    "cafe",
    "bank",
    "studio",
    "stadt",
    "city",
    "praxis",
    "global",
    "new",
    "saint",
}


def company_key(name: str) -> str:
    """What stays the same across spellings of one name."""
    return squeeze(LEGAL_FORM.sub("", name)) or squeeze(name)


def is_among(name: str | None, names: Iterable[str]) -> bool:
    return name is not None and company_key(name) in map(company_key, names)


def are_akin(name: str, other: str) -> bool:
    """Whether two names begin with the same word, as a company's brands and branches do."""
    first, second = (
        next((word for word in map(squeeze, text.split()) if word not in _ARTICLES), "") for text in (name, other)
    )
    return first == second and len(first) >= 3 and first not in _TRADES
