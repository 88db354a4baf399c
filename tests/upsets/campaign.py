"""Chooses flips, and runs each in a fork of a fault-free run, followed by a later job."""

import os
import pickle
import random
import re
import tempfile
import traceback
from dataclasses import dataclass
from itertools import chain, cycle, groupby, islice

from frodo_zynq import FrodoError, FrodoKEM
from frodo_zynq.errors import InputError
from tests.upsets.chip import NEVER
from tests.upsets.outcomes import Outcome, classify
from tests.upsets.trials import KINDS, Trial

DATA_SHARE = 1 / 8
# A register this narrow counts as control even if no trial changes it.
FLAG_BITS = 6
COMPARE_EVERY = 256
# A job is cut off when it has taken a quarter longer, and as long again as a wipe may add.
WIPE_CYCLES = 4096


@dataclass(frozen=True, order=True)
class Flip:
    cycle: int
    register: str
    word: int
    bit: int
    later: int  # the trial that follows


@dataclass(frozen=True)
class Survey:
    """Of a fault-free run."""

    cycles: int
    digests: dict
    activity: dict


@dataclass(frozen=True)
class Result:
    trial: Trial
    flip: Flip
    outcome: Outcome
    reason: str = ""

    def __str__(self):
        flip = self.flip
        place = f"{flip.register}, word {flip.word}, bit {flip.bit}, cycle {flip.cycle}"
        return f"{self.outcome.value} ({self.reason}): {self.trial}: {place}"


class Forks:
    """Each fork hands one value back, and runs while its parent waits."""

    def __init__(self):
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115

    def fork(self):
        """Returns whether this is the fork."""
        self._file.seek(0)
        self._file.truncate()
        if (child := os.fork()) == 0:
            return True
        if status := os.waitpid(child, 0)[1]:
            raise RuntimeError(f"a run ended with the status {status:#x}")
        return False

    def finish(self, work):
        try:
            value = pickle.dumps(work())
            self._file.seek(0)
            self._file.write(value)
            os._exit(0)
        except BaseException:
            traceback.print_exc()
            os._exit(1)

    def value(self):
        self._file.seek(0)
        return pickle.loads(self._file.read())

    def call(self, work):
        """Leaves the chip as it was."""
        if self.fork():
            self.finish(work)
        return self.value()


def _unit_of(name):
    return name.partition(".")[0]


class Campaign:
    def __init__(self, chip, seed, algorithm):
        self.chip, self.seed = chip, seed
        plan = [(kind, algorithm) for kind in KINDS]
        if "aes" in chip.device.info.generators and algorithm.endswith("SHAKE"):
            plan.append(("encaps", algorithm.replace("SHAKE", "AES")))
        self.trials = [Trial(*each, 100 * seed + 2 * at, 0) for at, each in enumerate(plan)]
        self._later = [Trial(kind, algorithm, -100 * seed - 2, 0) for kind in KINDS[:3]]
        self._kems = {name: FrodoKEM(name, device=chip.device) for _, name in plan}
        self._units = {
            unit: list(names) for unit, names in groupby(sorted(chip.registers), _unit_of)
        }
        for trial in self.trials + self._later:
            assert self._attempt(trial) == trial.answer, f"{trial} fails without any flip"

        self._forks = Forks()
        self.surveys = {trial: self._survey(trial) for trial in self.trials}
        longest = max(survey.cycles for survey in self.surveys.values())
        self._deadline = longest * 5 // 4 + WIPE_CYCLES
        self.control = self._control_bits()

    def run(self, runs, pattern=""):
        """Yields a Result for each flip, in registers whose names `pattern` is found in."""
        for trial, flips in self._aim(runs, pattern).items():
            yield from self.judge(trial, flips)

    def _attempt(self, trial):
        try:
            return trial.run(self._kems[trial.algorithm])
        except FrodoError:
            return None

    def _survey(self, trial):
        def work():
            self.chip.begin(note, survey=True)
            self._attempt(trial)
            activity = {name: each.activity() for name, each in self.chip.registers.items()}
            return Survey(self.chip.last_reply() + 1, digests, activity)

        def note(cycle):
            digests[cycle] = self.chip.digest()
            return cycle + COMPARE_EVERY

        digests = {}
        return self._forks.call(work)

    def _control_bits(self):
        """For each control register, the bits whose history is the same whatever the data."""
        moving, of_data = (dict.fromkeys(self.chip.registers, 0) for _ in range(2))
        for trial, survey in self.surveys.items():
            for name, other in self._survey(trial.stranger).activity.items():
                for one, two in zip(survey.activity[name].histories, other.histories, strict=True):
                    moving[name] |= one
                    of_data[name] |= one ^ two
        return {
            name: [bit for bit in range(register.bits) if not of_data[name] >> bit & 1]
            for name, register in self.chip.registers.items()
            if moving[name] & ~of_data[name] or (register.bits <= FLAG_BITS and not of_data[name])
        }

    def _aim(self, runs, pattern):
        """Every control register has its turn before any has a second, and wide ones get more."""
        rng = random.Random(self.seed)
        names = [name for name in self.chip.registers if re.search(pattern, name)]
        control = [(name, self.control[name]) for name in names if name in self.control]
        data = [(name, range(self.chip.registers[name].bits)) for name in names]
        if not names:
            raise InputError(f"no register's name has {pattern!r}")
        more = [each for each in control for _ in range(min(len(each[1]) // 4, 16))]
        turns = cycle(chain(rng.sample(control, len(control)), rng.sample(more, len(more))))
        targets = list(islice(turns, runs - int(runs * DATA_SHARE)))
        targets += rng.choices(data, [len(bits) for _, bits in data], k=runs - len(targets))

        flips = {trial: [] for trial in self.trials}
        for name, bits in targets:
            busy = [trial for trial in self.trials if self.surveys[trial].activity[name].changes]
            trial = rng.choice(busy or self.trials)
            when, word = self._moment(rng, self.surveys[trial], name)
            later = rng.randrange(len(self._later))
            flips[trial].append(Flip(when, name, word, rng.choice(bits), later))
        return flips

    def _moment(self, rng, survey, name):
        """A cycle and a word. Most values matter only briefly, so few flips are left to chance."""
        anywhere = rng.randrange(survey.cycles), rng.randrange(self.chip.registers[name].words)
        fresh = survey.activity[name].changes
        # Just before something else happens in the same process.
        others = survey.activity[rng.choice(self._units[_unit_of(name)])].changes
        deciding = [(when - rng.randint(1, 3), anywhere[1]) for when, _ in others]
        moments = rng.choice([fresh, fresh, deciding, deciding, [anywhere]])
        return rng.choice([m for m in moments if 0 <= m[0] < survey.cycles] or [anywhere])

    def judge(self, trial, flips):
        struck = self._strike(trial, flips, self.surveys[trial].digests)
        wrong = [flip for flip, (output, _) in struck if output not in (None, trial.answer)]
        twins = dict(self._strike(trial.twin, wrong, None))
        for flip, (output, later) in struck:
            if flip in twins:
                verdict = classify(trial, output, twins[flip][0])
            else:
                verdict = (Outcome.ERROR if output is None else Outcome.RIGHT, "")
            if later and not verdict[0].forbidden:
                verdict = Outcome.LATER_JOB, later
            yield Result(trial, flip, *verdict)

    def _strike(self, trial, flips, digests):
        """Pairs each flip with the output and what befell the later job, which a twin lacks."""
        waiting, struck, mine = sorted(flips, reverse=True), [], None

        def pause(cycle):
            nonlocal mine
            if mine and digests.get(cycle) == self.chip.digest():
                self._forks.finish(lambda: (trial.answer, ""))
            while not mine and waiting and waiting[-1].cycle == cycle:
                flip = waiting.pop()
                if self._forks.fork():
                    mine = flip
                    self.chip.flip(flip.register, flip.word, flip.bit)
                else:
                    struck.append((flip, self._forks.value()))
            if mine:
                return cycle - cycle % COMPARE_EVERY + COMPARE_EVERY if digests else NEVER
            return waiting[-1].cycle if waiting else NEVER

        def work():
            self.chip.begin(pause, self._deadline)
            output = self._attempt(trial)
            if mine:
                return output, digests and self._later_job(self._later[mine.later])
            assert len(struck) == len(flips)
            return struck

        return self._forks.call(work) if flips else []

    def _later_job(self, trial):
        self.chip.begin(None, self._deadline)
        output = self._attempt(trial)
        if output == trial.answer:
            return ""
        return f"its {trial.kind} {'fails' if output is None else 'is wrong'}"
