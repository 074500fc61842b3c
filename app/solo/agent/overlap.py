"""The trigger check that needs no model. A heuristic: it counts shared words and knows no synonyms."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping

UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
COMMON = re.compile(
    r"""\b(?:a|about|all|an|and|any|are|as|at|be|by|can|could|do|does|for|from|has|have|help|how|i|if|in|into|is
    |it|its|me|my|need|needs|not|of|on|or|our|please|should|skill|so|some|that|the|them|these|they|this|to|use
    |used|user|users|want|wants|we|what|when|which|with|would|you|your)\b
    |帮我|帮忙|一下|一个|这个|那个|什么|怎么|如何|可以|需要|使用|用户|用于|技能|[的了吗呢吧把请我你和是在]""",
    re.VERBOSE | re.ASCII,
)


def terms(text: str) -> set[str]:
    """Roughly stemmed words, and pairs of characters where the script has no spaces."""
    text = COMMON.sub(" ", unicodedata.normalize("NFKC", text).casefold())
    words = re.findall(rf"[^\W_{UNSPACED}]{{2,}}", text)
    pairs = re.findall(rf"(?=([{UNSPACED}]{{2}}))", text)
    return {re.sub(r"(?<=...)(?:ing|ed|es|e|s)$", "", word) for word in words} | set(pairs)


class Overlap:
    def __init__(self, listing: Mapping[str, str]) -> None:
        self._terms = {name: terms(line) for name, line in listing.items()}
        self._spread = Counter(term for found in self._terms.values() for term in found)

    def pick(self, query: str) -> list[str]:
        """The skills that fit best, if they share two terms with the query, or half of a short one's."""
        asked = terms(query)
        scores = {
            name: sum(1 / self._spread[term] for term in sorted(shared))
            for name, found in self._terms.items()
            if (shared := asked & found) and len(shared) >= min(2, len(asked) / 2)
        }
        best = max(scores.values(), default=0)
        return [name for name, score in scores.items() if score == best]
