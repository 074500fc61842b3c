"""Faults between skills: one name used twice, and descriptions that a model could confuse."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from solo.skill.model import Diagnostic

OVERLAP = 0.7  # the share of two descriptions' words that both have
FEWEST_WORDS = 4
NEIGHBOURS = 20  # bounds the work when thousands of descriptions are alike
# Chinese and Japanese have no spaces, so two characters count as a word.
WORD = r"[\u3040-\u9fff]{2}|[^\W_\u3040-\u9fff]{3,}"
FILLER = frozenset(
    {"the", "and", "for", "use", "when", "with", "this", "that", "skill", "user", "asks", "from"}
)


class Member(NamedTuple):
    path: str  # as it is shown
    file: str
    name: str
    description: str
    name_line: int | None
    description_line: int | None


def between(members: Sequence[Member]) -> Iterator[tuple[int, Diagnostic]]:
    """Each finding, with the index of the skill that it is about."""
    if len(members) > 1:
        yield from _duplicates(members)
        yield from _overlaps(members)


def _duplicates(members: Sequence[Member]) -> Iterator[tuple[int, Diagnostic]]:
    by_name = defaultdict(list)
    for index, member in enumerate(members):
        by_name[member.name].append(index)
    for name, indexes in by_name.items():
        paths = ", ".join(members[index].path for index in indexes[:5]) + ", ..." * (len(indexes) > 5)
        message = f"{len(indexes)} skills are named {name}: {paths}"
        hint = "installed together, one hides the other; rename one"
        for index in indexes if len(indexes) > 1 else ():
            member = members[index]
            yield index, Diagnostic("duplicate-name", "warning", member.file, member.name_line, message, hint)


def _overlaps(members: Sequence[Member]) -> Iterator[tuple[int, Diagnostic]]:
    words = [set(re.findall(WORD, member.description.lower())) - FILLER for member in members]
    frequency = Counter(word for each in words for word in each)
    earlier: dict[str, list[int]] = defaultdict(list)
    for index, (member, own) in enumerate(zip(members, words, strict=True)):
        if len(own) < FEWEST_WORDS:
            continue
        # Two sets that overlap enough must share one of their rarest words, so only those are indexed.
        rarest = sorted(own, key=lambda word: (frequency[word], word))[: int(len(own) * (1 - OVERLAP)) + 1]
        near = {other for word in rarest for other in earlier[word][-NEIGHBOURS:]}
        scores = [
            (len(own & words[n]) / len(own | words[n]), n) for n in near if members[n].name != member.name
        ]
        for word in rarest:
            earlier[word].append(index)
        score, other = max(scores, default=(0, 0))
        if score >= OVERLAP:
            message = f"the description shares {score:.0%} of its words with that of {members[other].path}"
            hint = "say what sets each apart, or a model may pick the wrong one"
            line = member.description_line
            yield index, Diagnostic("overlapping-description", "warning", member.file, line, message, hint)
