"""Recognises a step again after lines have moved or its command has been edited."""

import hashlib
import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace

from solo.skill.model import Step

# Past this many comparisons, edited steps are told apart by title and position alone.
_MAX_COMPARISONS = 40_000
_ALIKE = 0.5


def with_keys(steps: Iterable[Step]) -> tuple[Step, ...]:
    """Gives each step a key made from its command, so that it is the same in every process."""
    seen: Counter[str] = Counter()
    keyed = []
    for step in steps:
        digest = hashlib.sha256(f"{step.kind}\0{step.command}".encode(errors="replace")).hexdigest()[:10]
        seen[digest] += 1
        keyed.append(replace(step, key=digest if seen[digest] == 1 else f"{digest}-{seen[digest]}"))
    return tuple(keyed)


def carry_keys(steps: Sequence[Step], known: Sequence[Step]) -> tuple[Step, ...]:
    """Gives each step the key that it had in `known`. A new step gets a key that no known step had."""
    pairs: dict[int, int] = {}
    _pair_equal(steps, known, pairs, lambda step: (step.kind, step.title, step.command))
    _pair_equal(steps, known, pairs, lambda step: (step.kind, step.command))
    _pair_alike(steps, known, pairs)
    _pair_equal(steps, known, pairs, lambda step: (step.kind, step.title), only_unique=True)
    _pair_in_place(steps, known, pairs)
    taken = {step.key for step in known}
    carried = []
    for index, step in enumerate(steps):
        key = known[pairs[index]].key if index in pairs else step.key
        while index not in pairs and key in taken:
            key = hashlib.sha256(key.encode()).hexdigest()[:10]
        taken.add(key)
        carried.append(step if key == step.key else replace(step, key=key))
    return tuple(carried)


def find_step(steps: Sequence[Step], title: str | None, command: str | None) -> Step | None:
    """The step that a stored title and command most likely mean. None when it is gone or in doubt."""
    titled = [step for step in steps if step.title == title]
    if command is None:
        return titled[0] if len(titled) == 1 else None
    for step in (*titled, *steps):
        if step.command.strip() == command.strip():
            return step
    if len(titled) == 1:
        return titled[0]
    words = _words(command)
    scored = sorted(((_likeness(words, _words(step.command)), n) for n, step in enumerate(titled or steps)))
    if not scored or scored[-1][0] < _ALIKE or (len(scored) > 1 and scored[-2][0] == scored[-1][0]):
        return None
    return (titled or steps)[scored[-1][1]]


def _words(command: str) -> frozenset[str]:
    return frozenset(re.findall(r"[\w./-]+", command))


def _likeness(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def _unpaired(steps: Sequence[Step], paired: Iterable[int]) -> list[int]:
    return sorted(set(range(len(steps))).difference(paired))


def _pair_equal(
    steps: Sequence[Step],
    known: Sequence[Step],
    pairs: dict[int, int],
    trait: Callable[[Step], Hashable],
    only_unique: bool = False,
) -> None:
    waiting: dict[Hashable, deque[int]] = defaultdict(deque)
    for old in _unpaired(known, pairs.values()):
        waiting[trait(known[old])].append(old)
    counts = Counter(map(trait, steps)) | Counter(map(trait, known)) if only_unique else Counter()
    for new in _unpaired(steps, pairs):
        value = trait(steps[new])
        if waiting[value] and counts[value] <= 1:
            pairs[new] = waiting[value].popleft()


def _pair_alike(steps: Sequence[Step], known: Sequence[Step], pairs: dict[int, int]) -> None:
    olds = {old: _words(known[old].command) for old in _unpaired(known, pairs.values())}
    news = {new: _words(steps[new].command) for new in _unpaired(steps, pairs)}
    if len(olds) * len(news) > _MAX_COMPARISONS:
        return
    ranked = sorted(
        (-score - (steps[new].title == known[old].title) / 2, abs(new - old), new, old)
        for new in news
        for old in olds
        if steps[new].kind == known[old].kind and (score := _likeness(news[new], olds[old])) >= _ALIKE
    )
    for _, _, new, old in ranked:
        if new not in pairs and old in olds:
            pairs[new] = old
            del olds[old]


def _pair_in_place(steps: Sequence[Step], known: Sequence[Step], pairs: dict[int, int]) -> None:
    """Rewritten steps are the same steps when as many stand between the same neighbours as before."""
    free = set(_unpaired(known, pairs.values()))
    last_new = last_old = -1
    for new, old in [*sorted(pairs.items()), (len(steps), len(known))]:
        if new - last_new == old - last_old:
            for one, other in zip(range(last_new + 1, new), range(last_old + 1, old), strict=True):
                if other in free and steps[one].kind == known[other].kind:
                    pairs[one] = other
                    free.remove(other)
        last_new, last_old = new, old
