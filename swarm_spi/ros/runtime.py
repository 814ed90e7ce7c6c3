"""What every process of ours does alike: start ROS, read parameters, keep time and end cleanly."""

import gc
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from typing import Any, TypeVar

import rclpy
from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.context import Context
from rclpy.exceptions import ParameterException
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from swarm_spi.common.errors import SwarmError
from swarm_spi.common.interruption import Flag, interruption
from swarm_spi.fleet import key
from swarm_spi.fleet.machines import SERVERS, local
from swarm_spi.processes.isolation import InUseError, network_lock, reserve, stay_on_this_machine
from swarm_spi.processes.parameters import Parameters
from swarm_spi.processes.plan import speed
from swarm_spi.ros.scheduler import Scheduler
from swarm_spi.ros.signing import POLL_PERIOD, SwarmTopics
from swarm_spi.ros.topics import Inbox, Outbox, Topic
from swarm_spi.settings.schema import declared
from swarm_spi.wire.names import topic_root

T = TypeVar("T")

#: The longest that a process takes to notice that it should end, in seconds.
LONGEST_WAIT = 0.2


@contextmanager
def connection(*, network: bool) -> Iterator[None]:
    """ROS, without its signal handlers: those would close it before a last message is sent."""
    # Otherwise each full collection of garbage, and Python's exit, would search all the modules.
    gc.freeze()
    if not network:
        stay_on_this_machine()
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise SwarmError(f"ROS cannot start: {error}") from None
    try:
        yield
    finally:
        rclpy.try_shutdown()


@contextmanager
def running(name: str, namespace: str, *, real: bool, network: bool) -> Iterator["Runtime"]:
    """Starts and ends a process. Inside the block, attach its parts and then call ``spin``."""
    with interruption() as ending, connection(network=real or network), ExitStack() as cleanup:
        try:
            node = Node(name, namespace=namespace)
        except ParameterException as error:
            raise SwarmError(f"ROS parameter: {error}") from None
        runtime = Runtime(node, real, ending, cleanup)
        if network and not real:
            with suppress(InUseError):  # Only one of the simulation's processes need reserve it.
                cleanup.enter_context(reserve(network_lock(runtime.scenario.name)))
        yield runtime


def plain_node(name: str, namespace: str = "swarm", **options: Any) -> Node:
    """A node that needs no executor, since it has no services. It does not log to ROS either."""
    return Node(
        name, namespace=namespace, enable_rosout=False, start_parameter_services=False, **options
    )


class Runtime:
    """One process of a swarm. Its first node holds its swarm subscriptions."""

    def __init__(self, node: Node, real: bool, ending: Flag, cleanup: ExitStack) -> None:
        self.node = node
        self.real = real
        #: Set by SIGINT, SIGTERM or a part that is done; ``spin`` then returns.
        self.ending = ending
        #: Callbacks run last in, first out when the process ends, while ROS can still send.
        self.cleanup = cleanup
        self.parameters = _declare(node)
        self.scenario = self.parameters.read_scenario()
        self.root = topic_root(self.scenario.name, real)
        self._simulated: bool = node.get_parameter("use_sim_time").value
        if real:  # ROS lets anyone set use_sim_time.
            node.add_on_set_parameters_callback(lambda _: SetParametersResult(reason="read-only"))
        self._started_at = time.monotonic()
        self._wall_scheduler = Scheduler(self._elapsed)
        self._scheduler = Scheduler(self.now) if self._simulated else self._wall_scheduler
        self._nodes = [node]

    @property
    def tick_period(self) -> float:
        """Seconds of ``now`` in one tick of the protocol."""
        free = self.parameters.body == "grid" and not (self.real or self._simulated)
        return 1 / self.scenario.radio.rate / (speed(self.scenario) if free else 1)

    def now(self) -> float:
        """Seconds: simulated under ``use_sim_time``, else on a clock that never jumps."""
        if self._simulated:
            return float(self.node.get_clock().now().nanoseconds) / 1e9
        return time.monotonic()

    def every(self, seconds: float, callback: Callable[[], object], *, wall: bool = False) -> None:
        """Call at that period of ``now`` or, with ``wall``, even while a simulation is paused."""
        (self._wall_scheduler if wall else self._scheduler).add(seconds, callback)

    def publish_if_read(self, publisher: Any, seconds: float, make: Callable[[], object]) -> None:
        """Publish at that period, but make no message while nothing subscribes."""

        def publish() -> None:
            if publisher.get_subscription_count():
                publisher.publish(make())

        self.every(seconds, publish, wall=True)

    @cached_property
    def topics(self) -> SwarmTopics:
        if not self.real:
            return SwarmTopics(self.node, self.root)
        topics = SwarmTopics(self.node, self.root, key.ensure(self.scenario))
        self.every(POLL_PERIOD, topics.poll, wall=True)
        return topics

    def inbox(self, topic: Topic[T]) -> Inbox[T]:
        return self.topics.inbox(topic)

    def outbox(self, topic: Topic[T], node: Node | None = None) -> Outbox[T]:
        return self.topics.outbox(topic, node)

    def onboard(self, node: Node) -> Node:
        """The node for a robot's unsigned topics, such as ``odom``: its own, or one like it.

        Whoever joins the laptop's discovery server can publish to any node that has joined it.
        So where a real robot also has a server of its own, these get a node that knows only that.
        """
        return (self.real and self._onboard) or node

    @cached_property
    def _onboard(self) -> Node | None:
        if (servers := os.environ.get(SERVERS, "")) == local(servers):
            return None
        os.environ[SERVERS] = local(servers)  # A context reads it once, for its first node.
        try:
            rclpy.init(
                context=(context := Context()), signal_handler_options=SignalHandlerOptions.NO
            )
            self.cleanup.callback(context.try_shutdown)
            return plain_node("onboard", self.node.get_namespace(), context=context)
        finally:
            os.environ[SERVERS] = servers

    def nodes_for(self, robots: list[str]) -> list[Node]:
        """The first node, and for each further robot one that may have no timers or callbacks."""
        for name in robots[1:]:
            node = Node(self.node.get_name(), namespace=name)
            _declare(node)
            # Its only subscription so far is to /clock, which the first node reads for everyone.
            for subscription in list(node.subscriptions):
                node.destroy_subscription(subscription)
            self._nodes.append(node)
        return self._nodes

    def spin(self) -> None:
        """Run the periodic work on this thread. Any ROS callbacks may run on another."""
        wait: Callable[[float], object] = time.sleep
        served = list(self._nodes)
        if self._simulated:
            executor = SingleThreadedExecutor()
            executor.add_node(served.pop(0))
            wait = executor.spin_once  # Each /clock message ends the wait.
        with _serving_parameters(served):
            while not self.ending.is_set():
                wait(min(LONGEST_WAIT, self._wall_scheduler.until_due()))
                self._scheduler.run_due()
                self._wall_scheduler.run_due()

    def _elapsed(self) -> float:
        """Counted from its own start, so that one machine's processes do not all wake at once."""
        return time.monotonic() - self._started_at


@contextmanager
def _serving_parameters(nodes: list[Node]) -> Iterator[None]:
    """Serve these nodes' parameters from a thread that sleeps until somebody asks.

    On the main thread, every tick would pay for looking over all their services.
    """
    executor = SingleThreadedExecutor()
    for node in nodes:
        executor.add_node(node)
    thread = threading.Thread(target=executor.spin)
    thread.start()
    try:
        yield
    finally:
        executor.shutdown()
        thread.join()


def _declare(node: Node) -> Parameters:
    for name, (_, field) in declared(Parameters).items():
        descriptor = ParameterDescriptor(
            description=field.metadata["description"], read_only=True, dynamic_typing=True
        )
        node.declare_parameter(name, field.default or "", descriptor)
    # rclpy has no public way to list what was given but not declared.
    given = {name: parameter.value for name, parameter in node._parameter_overrides.items()}
    return Parameters.of(given, sys.argv)
