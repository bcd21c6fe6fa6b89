"""Scores attacks against the truth, which only the referee holds."""

from __future__ import annotations

from typing import Any

from msgspec.structs import replace

from protocols.errors import Refused
from scenarios.casting import Cast
from scenarios.played import Played
from scenarios.properties import stale_messages, violations, wrong_parties
from scenarios.protocol import Grade, Protocol
from scenarios.result import Verdict
from scenarios.schema import Attack

SIGNIFICANCE = 0.001


def blank_verdict(attack: Attack) -> Verdict:
    return Verdict(attack.name, attack.kind, insider=attack.insider, link=attack.link)


def verdict_on_guess(attack: Attack, grade: Grade) -> Verdict:
    """It succeeded if luck, at the baseline or the promised bound, hardly ever does so well."""
    from scipy.special import bdtrc

    luck = min(max(grade.baseline, grade.bound or 0.0), 1.0)
    p_value = float(bdtrc(grade.hits - 1, grade.tries, luck)) if grade.hits else 1.0
    return replace(
        blank_verdict(attack),
        outcome="succeeded" if p_value < SIGNIFICANCE else "failed",
        score=grade.hits / grade.tries if grade.tries else 0.0,
        baseline=grade.baseline,
        bound=grade.bound,
        p_value=p_value,
        tries=grade.tries,
        metrics=grade.metrics,
        evidence=list(grade.evidence),
    )


def judge(
    attack: Attack, protocol: Protocol[Any], played: Played, undisturbed: Played | None
) -> Verdict:
    """`undisturbed` is the run without this attacker: what faults did there is not its work."""
    loot = played.loot[attack.name]
    if loot.error:
        raise loot.error
    if attack.method:
        verdict = verdict_on_guess(attack, protocol.grade(attack, loot.guess, played))
    elif attack.kind == "script":
        verdict = _on_script(attack, protocol, played)
    elif attack.action == "read":
        verdict = _on_reading(attack, protocol, played)
    else:
        stale = stale_messages(played) if attack.action == "replay" else []
        verdict = _on_deeds(attack, [f"{to} accepted an old message of {by}" for by, to in stale])
    if attack.passive:
        return verdict

    fooled = wrong_parties(protocol, played)
    if fooled and not (undisturbed and set(fooled) <= set(wrong_parties(protocol, undisturbed))):
        deeds = _on_deeds(attack, [f"{name} accepted a wrong result" for name in fooled[:5]])
        verdict.outcome = deeds.outcome
        verdict.score = verdict.score if attack.method else deeds.score
        verdict.evidence += [] if verdict.violations else deeds.evidence
    if verdict.outcome != "succeeded" and _stopped(played) - _stopped(undisturbed):
        verdict.outcome = "detected"
    if verdict.outcome == "failed" and attack.action == "replay" and not loot.changes:
        raise Refused("there was nothing to replay: that needs two queries or an update")
    verdict.evidence += _sessions_held(attack, played)[:2]
    return verdict


def _on_deeds(attack: Attack, deeds: list[str]) -> Verdict:
    return replace(
        blank_verdict(attack),
        outcome="succeeded" if deeds else "failed",
        score=float(bool(deeds)),
        baseline=0.0,
        evidence=deeds[:5],
    )


def _on_script(attack: Attack, protocol: Protocol[Any], played: Played) -> Verdict:
    cast = Cast(list(played.members.values()), ())
    corrupt = set(cast.parties([*attack.insider, *attack.stolen], attack.name))
    found = violations(protocol, played, attack.name, corrupt)
    return replace(_on_deeds(attack, list(map(str, found))), violations=found)


def _on_reading(attack: Attack, protocol: Protocol[Any], played: Played) -> Verdict:
    """The score is the share of the messages sent on its links that it decoded."""
    links = Cast(list(played.members.values()), ()).links(attack.link, attack.name)
    sent = [
        message
        for a, b in links
        for sender, receiver in ((a, b), (b, a))
        if (ledger := played.records[sender].ledgers.get(receiver))
        for message in ledger.sent
    ]
    read = sum(message in played.loot[attack.name].decoded for message in sent)
    verdict = _on_deeds(attack, [f"decoded {read:,} of {len(sent):,} messages"] if read else [])
    return replace(verdict, score=read / max(len(sent), 1), tries=len(sent))


def _sessions_held(attack: Attack, played: Played) -> list[str]:
    return [
        f"holds the session key that {name} believes it shares with {peer}"
        for name, record in played.records.items()
        for peer, ledger in record.ledgers.items()
        if ledger.fingerprint in played.loot[attack.name].fingerprints
    ]


def _stopped(played: Played | None) -> set[tuple[str, str | None, str]]:
    return {(stop.party, stop.peer, stop.cause) for stop in played.stops} if played else set()
