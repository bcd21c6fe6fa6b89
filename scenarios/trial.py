"""One combination of settings under one seed: the undisturbed run, then one for each attack."""

from __future__ import annotations

import traceback
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from protocols.errors import Refused
from protocols.inference.distinguish import Classifier, Features, features
from protocols.inference.view import Guesser
from scenarios import accounts, referee
from scenarios.played import Played
from scenarios.properties import Violation, wrong_parties
from scenarios.protocol import Grade, Protocol
from scenarios.registry import bound_method
from scenarios.result import Run, Verdict
from scenarios.scenario import Combination
from scenarios.schema import Attack
from scenarios.stage import Machine, Stage
from sim import Event, Stream


class Traced(NamedTuple):
    run: Run
    trace: list[Event] | None
    """None where the run has no transcript of its own."""


@dataclass(frozen=True)
class Trial:
    combination: Combination
    seed: int

    def runs(self, machine: Machine) -> list[Traced]:
        """Whatever goes wrong in one run is that run's status, and the others go on."""
        attacks = self.combination.common.attack
        riders: dict[str, Exception | None] = {}
        try:
            protocol = self.combination.instance(self.seed)
            stage = Stage(protocol, self.combination.common, self.seed, machine)
            staged = {attack.name: self.staged(protocol, attack) for attack in attacks}
            # Listening changes nothing, so those who only guess all watch the undisturbed run.
            for attack in attacks:
                if attack.kind == "guess" and staged[attack.name] is protocol:
                    riders[attack.name] = self._admit(stage, protocol, attack)
            played = stage.play()
            first = self._run(protocol, played, None)
        except Exception as error:
            return self.stopped_by(error)

        runs = [Traced(first, played.trace)]
        for attack in attacks:
            try:
                if refusal := riders.get(attack.name):
                    raise refusal
                if attack.name in riders:
                    verdict = referee.judge(attack, protocol, played, None)
                elif attack.kind == "distinguish":
                    verdict = self._distinguish(protocol, attack, machine)
                else:
                    runs.append(self.attacked(staged[attack.name], attack, machine, played)[0])
                    continue
                runs.append(Traced(self._run(protocol, played, verdict, first.correct), None))
            except Exception as error:
                runs.append(Traced(self._failed(attack, error), None))
        return runs

    def attacked(
        self, protocol: Protocol[Any], attack: Attack, machine: Machine, undisturbed: Played | None
    ) -> tuple[Traced, Played | None]:
        """A run of the attack's own."""
        try:
            stage = Stage(protocol, self.combination.common, self.seed, machine)
            stage.add_attacker(attack, self._guesser(protocol, attack))
            played = stage.play()
            verdict = referee.judge(attack, protocol, played, undisturbed)
            return Traced(self._run(protocol, played, verdict), played.trace), played
        except Exception as error:
            return Traced(self._failed(attack, error), None), None

    def stopped_by(self, error: Exception) -> list[Traced]:
        attacks = (None, *self.combination.common.attack)
        return [Traced(self._failed(attack, error), None) for attack in attacks]

    def staged(self, protocol: Protocol[Any], attack: Attack) -> Protocol[Any]:
        return protocol.staged(attack, self._random("staging", attack))

    def _admit(self, stage: Stage, protocol: Protocol[Any], attack: Attack) -> Exception | None:
        try:
            stage.add_attacker(attack, self._guesser(protocol, attack))
        except Exception as error:
            return error
        return None

    def _guesser(self, protocol: Protocol[Any], attack: Attack) -> Guesser | None:
        if attack.method is None:
            return None
        method = bound_method(self.combination.common.protocol, attack)
        return protocol.guesser(attack, method, self._random("knowledge", attack))

    def _random(self, purpose: str, attack: Attack) -> Stream:
        return Stream.from_seed(self.seed).fork(purpose, attack.name)

    def _distinguish(self, protocol: Protocol[Any], attack: Attack, machine: Machine) -> Verdict:
        random, inputs = self._random("distinguish", attack), protocol.neighbours()
        training = attack.runs // 2
        labels = [bool(i % 2 if i < training else random.bits(1)) for i in range(attack.runs)]
        quiet = replace(machine, payloads=False)
        views = [
            _view_features(self.combination, attack, quiet, inputs[label], random.bits(62))
            for label in labels
        ]
        classifier = Classifier.trained(views[:training], labels[:training])
        guesses = classifier.predict(views[training:])
        hits = sum(map(bool.__eq__, guesses, labels[training:]))
        verdict = referee.verdict_on_guess(attack, Grade(hits, len(guesses), baseline=0.5))
        if verdict.outcome == "succeeded":
            verdict.evidence = [f"given away by {name}" for name in classifier.names[:3]]
        return verdict

    def _blank(self, attack: Verdict | None) -> Run:
        params, channel = self.combination.params, self.combination.common.channel
        return Run(params, self.seed, attack, "completed", channel=channel)

    def _run(
        self,
        protocol: Protocol[Any],
        played: Played,
        verdict: Verdict | None,
        known_correct: bool | None = None,
    ) -> Run:
        run = self._blank(verdict)
        run.cost, run.digest = accounts.run_cost(played, run.attack_name), played.digest
        causes = [*(f"{name} crashed" for name in played.crashed), *map(str, played.stops)]
        more = f"; and {len(causes) - 3:,} more" if len(causes) > 3 else ""
        run.reason = "; ".join(causes[:3]) + more or None
        owed = [name for name in protocol.owed() if name not in played.crashed]
        if any(name not in played.results for name in owed) or (causes and not owed):
            run.status = "aborted"
            return run
        run.correct = known_correct or not wrong_parties(protocol, played)
        if verdict is None:
            run.output = protocol.output(played)
            run.metrics = protocol.metrics(run.output)
            run.learned = accounts.learned(protocol, played)
        return run

    def _failed(self, attack: Attack | None, error: Exception) -> Run:
        run = self._blank(referee.blank_verdict(attack) if attack else None)
        if isinstance(error, Refused):
            run.status, run.reason = "refused", str(error)
            return run
        run.status, run.reason = "error", f"{type(error).__name__}: {error}"
        for place in traceback.extract_tb(error.__traceback__)[-1:]:
            run.reason += f" ({'/'.join(place.filename.split('/')[-2:])}, line {place.lineno})"
        if run.attack and run.attack.kind == "script":
            run.attack.outcome, run.attack.score, run.attack.baseline = "succeeded", 1.0, 0.0
            run.attack.violations = [Violation("termination", run.reason)]
        return run


def _view_features(
    combination: Combination, attack: Attack, machine: Machine, protocol: Protocol[Any], seed: int
) -> Features:
    stage = Stage(protocol, combination.common, seed, machine)
    stage.add_attacker(attack, features)
    loot = stage.play().loot[attack.name]
    if loot.error:
        raise loot.error
    found: Features = loot.guess
    return found
