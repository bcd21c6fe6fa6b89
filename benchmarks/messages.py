"""Time for each message between actors in a ring. SimPy keeps no trace, hash or costs."""

from collections.abc import Generator
from functools import partial
from typing import Any

import networkx as nx

from benchmarks.harness import agree, in_turn, peer, ratio
from sim import Endpoint, Line, Simulation

MESSAGES = 100_000
LATENCY = 0.25
PAYLOAD = bytes(16)


def ours(backend: str, actors: int) -> float:
    """Two actors play ping-pong; more pass a message each around the ring. Returns the time."""
    graph = nx.relabel_nodes(nx.cycle_graph(actors), str)
    nx.set_edge_attributes(graph, Line(LATENCY, bandwidth=float("inf")), "line")
    simulation = Simulation(graph)

    async def actor(net: Endpoint) -> None:
        following, waits_first = str((int(net.name) + 1) % actors), actors == 2 and net.name == "1"
        for _ in range(MESSAGES // actors):
            if waits_first:
                await net.receive()
            net.send(following, PAYLOAD)
            if not waits_first:
                await net.receive()

    for name in graph:
        simulation.add(name, actor)
    simulation.run(backend)
    return simulation.clock.now


def by_simpy(simpy: Any, actors: int, process_for_each: bool) -> float:
    """A delay is a process, as in SimPy's own latency example, or else a bare callback."""
    environment = simpy.Environment()
    inboxes = [simpy.Store(environment) for _ in range(actors)]

    def cable(inbox: Any) -> Generator[Any, Any, None]:
        yield environment.timeout(LATENCY)
        inbox.put(PAYLOAD)

    def actor(number: int) -> Generator[Any, Any, None]:
        following, waits_first = inboxes[(number + 1) % actors], actors == 2 and number == 1
        for _ in range(MESSAGES // actors):
            if waits_first:
                yield inboxes[number].get()
            if process_for_each:
                environment.process(cable(following))
            else:
                environment.timeout(LATENCY).callbacks.append(lambda _: following.put(PAYLOAD))
            if not waits_first:
                yield inboxes[number].get()

    for number in range(actors):
        environment.process(actor(number))
    environment.run()
    return float(environment.now)


def main() -> None:
    if not (simpy := peer("simpy")):
        return
    for shape, actors in ("ping-pong", 2), ("1,000 actors", 1000):
        timed = in_turn(
            {
                "asyncio": partial(ours, "asyncio", actors),
                "trio": partial(ours, "trio", actors),
                "SimPy": partial(by_simpy, simpy, actors, True),
                "SimPy, callbacks": partial(by_simpy, simpy, actors, False),
            }
        )
        agree("virtual time", len({each.answer for each in timed.values()}) == 1)
        for backend in "asyncio", "trio":
            for name in "SimPy", "SimPy, callbacks":
                mine, theirs = (timed[each].seconds / MESSAGES for each in (backend, name))
                ratio(f"{shape}, {backend}", mine, name, theirs, 0.5)
