"""Turns straight-line code on any number of words into Thumb-2 for a Cortex-M4.

There a run of k loads takes k + 1 cycles, and logic or a store takes one. So the aim is to load
seldom, and in long runs.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

REGISTERS = [*(f"r{number}" for number in range(13)), "lr"]


@dataclass(eq=False)
class Word:
    """A value that is assigned once. With a `home` in memory, it may give up its register."""

    home: str = ""


@dataclass(eq=False)
class Step:
    text: str  # {0} is the result, and {1} onwards are the sources.
    result: Word | None
    sources: tuple[Word, ...] = ()
    address: str = ""  # The home that it reads or writes.

    @property
    def loads(self) -> bool:
        return self.text.startswith("ldr")


class Block:
    """Code without branches, which leaves the `reserved` registers to its caller."""

    def __init__(self, *reserved: str) -> None:
        self._registers = [name for name in REGISTERS if name not in reserved]
        self._steps: list[Step] = []

    def compute(self, text: str, *sources: Word) -> Word:
        result = Word()
        self._steps.append(Step(text, result, sources))
        return result

    def do(self, text: str, *sources: Word) -> None:
        self._steps.append(Step(text, None, sources))

    def store(self, word: Word, address: str) -> None:
        word.home = address
        self._steps.append(_store(word, address))

    def lines(self) -> list[str]:
        steps = _with_loads(self._steps, len(self._registers))
        _gather_loads(steps, len(self._registers))
        return list(_with_registers(steps, self._registers))


def _store(word: Word, address: str) -> Step:
    return Step(f"str.w {{1}}, {address}", None, (word,), address)


def _with_loads(steps: list[Step], room: int) -> list[Step]:
    """Loads each word just in time, in place of the one that is needed last (Belady's rule)."""
    uses = defaultdict(list)
    for at, step in reversed(list(enumerate(steps))):
        for word in step.sources:
            uses[word].append(at)
    out: list[Step] = []
    held: dict[Word, Word] = {}  # Each load makes a new copy of a word.
    unsaved: dict[Word, Step] = {}

    def hold(word: Word, copy: Word, needed: tuple[Word, ...] = ()) -> None:
        if len(held) == room:
            leaving = max(
                (w for w in held if w.home and w not in needed), key=lambda w: uses[w][-1]
            )
            del held[leaving]
            if leaving in unsaved:
                out.insert(out.index(unsaved.pop(leaving)) + 1, _store(leaving, leaving.home))
        held[word] = copy

    for step in steps:
        for word in step.sources:
            if word not in held:
                hold(word, Word(), step.sources)
                out.append(Step(f"ldr.w {{0}}, {word.home}", held[word], (), word.home))
        out.append(replace(step, sources=tuple(held[word] for word in step.sources)))
        for word in step.sources:
            uses[word].pop()
            if not uses[word]:
                del held[word]
        if step.result:
            unsaved[step.result] = out[-1]
            hold(step.result, step.result)
        elif step.address:
            unsaved.pop(step.sources[0], None)
    return out


def _dying(steps: list[Step]) -> dict[Step, list[Word]]:
    last = {word: step for step in steps for word in step.sources}
    return {step: [w for w in dict.fromkeys(step.sources) if last[w] is step] for step in steps}


def _gather_loads(steps: list[Step], room: int) -> None:
    """Moves each load up to join the run before it, if a register is spare all the way."""
    dying = _dying(steps)
    live = [0]  # Before each step.
    for step in steps:
        live.append(live[-1] + bool(step.result) - len(dying[step]))
    start = end = 0
    for at, step in enumerate(steps):
        if not step.loads:
            continue
        too_early = any(
            other.result in step.sources or (other.address and other.address == step.address)
            for other in steps[end - 1 : at]
        )
        to = end if step.sources else start  # This keeps a pointer apart from its use.
        if end and not too_early and max(live[to : at + 1]) < room:
            steps[to : at + 1] = [step, *steps[to:at]]
            live[to + 1 : at + 1] = [count + 1 for count in live[to:at]]
            end += 1
        elif end and at == end:
            end += 1
        else:
            start, end = at, at + 1


def _with_registers(steps: list[Step], registers: list[str]) -> Iterator[str]:
    dying, free = _dying(steps), list(registers)
    names: dict[Word | None, str] = {None: ""}
    for step in steps:
        free += [names[word] for word in dying[step]]
        if step.result:
            names[step.result] = free.pop(0)
        yield step.text.format(*(names[word] for word in (step.result, *step.sources)))
