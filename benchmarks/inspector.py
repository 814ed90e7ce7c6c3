"""The figures in docs/inspector.md: ``python benchmarks/inspector.py --help``.

The traffic is that of a real swarm, simulated beforehand and then sent round and round, so that
the robots' own thinking takes no part in what is measured.
"""

import multiprocessing
import os
import time
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles

import click

from swarm_spi import scenario, wire
from swarm_spi.core.listings import RuleTable
from swarm_spi.core.status import EPISODE, Status
from swarm_spi.inspector.feed import Feed
from swarm_spi.inspector.frame import Frame
from swarm_spi.inspector.qt import window
from swarm_spi.inspector.qt.inspector import POLL_PERIOD, Inspector
from swarm_spi.ros.listings import PAGES, REQUESTS
from swarm_spi.ros.operator.discovery import watcher
from swarm_spi.ros.operator.live_feed import FRAME_PERIOD, Live
from swarm_spi.ros.robot.status import SHORTEST_PERIOD
from swarm_spi.ros.runtime import connection
from swarm_spi.ros.topics import ARENA, STATUSES, Inbox, Outbox
from swarm_spi.sim.swarm import Swarm

ROOT = "/swarm/sim/benchmark"
STEPS = 20
robots_option = click.option("--robots", default=200, show_default=True)


def simulate(robots):
    """Snapshots in which the leader dies halfway, and one robot's rules."""
    fault = f"faults=[{{step: {STEPS // 2}, do: kill}}]"
    swarm = Swarm(scenario.load("foraging", [f"robots={robots}", f"steps={STEPS}", fault]))
    snapshots = []
    while not swarm.finished:
        swarm.step()
        snapshots.append(swarm.snapshot())
    return snapshots, next(iter(swarm.host.live.values())).rules()


def endless(snapshots):
    for step, snapshot in enumerate(cycle(snapshots), 1):
        episodes = tuple(20 + number / 100 for number in range(step // EPISODE + 1))
        rewards = tuple(0.2 * step + reward for reward in snapshot.arena.rewards)
        arena = replace(
            snapshot.arena, step=step, finished=False, episodes=episodes, rewards=rewards
        )
        yield replace(snapshot, arena=arena)


def broadcast(robots):
    snapshots, rules = simulate(robots)
    with connection(network=False):
        node = watcher("benchmark")
        statuses, states, pages = (Outbox(node, t.under(ROOT)) for t in (STATUSES, ARENA, PAGES[0]))
        requests = Inbox(node, REQUESTS[0].under(ROOT))
        for snapshot in endless(snapshots):
            due = time.monotonic() + SHORTEST_PERIOD
            states.send(snapshot.arena)
            for robot in snapshot.live:
                statuses.send(robot)
            for request in requests:
                for page in RuleTable.of(request.robot, rules).pages():
                    pages.send(page)
            time.sleep(max(0, due - time.monotonic()))


class Hurried(Feed):
    """A live swarm's frames, twenty at a poll and with no network."""

    room, live = Live.room, True

    def __init__(self, snapshots):
        self._snapshots = enumerate(endless(snapshots))

    def swarms(self):
        return [ROOT]

    def choose(self, swarm):
        pass

    def poll(self):
        frames = []
        for _, (number, snapshot) in zip(range(20), self._snapshots, strict=False):
            robots = tuple(wire.decode(Status, robot) for robot in snapshot.robots)  # new objects
            frames.append(Frame.of(replace(snapshot, time=number * FRAME_PERIOD, robots=robots)))
        return frames


def watch(feed, seconds, pause):
    """Run the inspector until it has seen that many seconds, and report on the way."""
    app = window.application(None, on_screen=False)
    inspector = Inspector(feed, ROOT)
    inspector.resize(inspector.sizeHint())
    inspector.show()
    inspector.timer.stop()
    updates, polls, memory = [], [0.0], []
    while not inspector.views.scene:
        inspector.poll()
        time.sleep(pause)
    app.processEvents()
    began = time.monotonic(), time.process_time()
    while len(memory) < 6:
        shown, on_map, before = inspector.views.scene, inspector.views.map.scene, time.thread_time()
        inspector.poll()
        app.processEvents()
        cost = 1000 * (time.thread_time() - before)
        polls.append(cost)
        if inspector.views.map.scene is not on_map:
            # With a large swarm, the poll before drew the trees.
            updates.append(cost + polls[-2] if inspector.views.scene is shown else cost)
        if shown.frame.time - inspector.history.at(0).time > (len(memory) + 1) * seconds / 6:
            pages = int(Path("/proc/self/statm").read_text().split()[1])
            memory.append(pages * os.sysconf("SC_PAGE_SIZE") / 1e6)
        time.sleep(pause)
    print(f"memory after each sixth of {seconds} s, MB:", *(f"{size:.0f}" for size in memory))
    if pause:
        for name, costs in (
            ("turns of the window", polls[1:]),
            ("all the turns of one frame", updates),
        ):
            high = quantiles(costs, n=100, method="inclusive")[98]
            print(
                f"{name}, CPU ms: median {median(costs):.1f}, 99% {high:.1f}, most {max(costs):.1f}"
            )
        share = (time.process_time() - began[1]) / (time.monotonic() - began[0])
        print(f"the whole process, with DDS: {share:.0%} of a core")
    inspector.shut_down()


@click.group()
def main():
    pass


@main.command()
@robots_option
@click.option("--seconds", default=60, show_default=True)
def live(robots, seconds):
    """Time and memory under real traffic over DDS, from another process."""
    sender = multiprocessing.Process(target=broadcast, args=[robots], daemon=True)
    sender.start()
    try:
        with connection(network=False):
            watch(Live(), seconds, POLL_PERIOD / 1000)
    finally:
        sender.kill()


@main.command()
@robots_option
def hour(robots):
    """Memory over an hour's frames, as fast as they can be taken in."""
    watch(Hurried(simulate(robots)[0]), 3600, 0)


if __name__ == "__main__":
    main()
