"""The action ``job`` in each robot's namespace, by which a ROS 2 node gives the swarm a job.

An action cannot be signed, so a real robot serves it only to nodes on its own computer. Its
callbacks run on a thread of their own, and leave all that touches the robot to ``_poll``.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import SingleThreadedExecutor
from rclpy.task import Future

from swarm_spi.action import Job
from swarm_spi.common.errors import SwarmError
from swarm_spi.comms.encoding import pack_value
from swarm_spi.comms.table import TableView
from swarm_spi.core.status import Snapshot
from swarm_spi.jobs.entry import CANCEL, CANCELLED, DONE, OPEN, REFUSED, REQUEST
from swarm_spi.jobs.job import new_job_id, read_job
from swarm_spi.jobs.outcomes import Outcome
from swarm_spi.ros.runtime import Runtime, plain_node
from swarm_spi.settings.document import Document

if TYPE_CHECKING:
    from swarm_spi.ros.robot.node import HostNode

ACTION = "job"
#: Seconds between two looks at the goals, and so between two feedbacks.
PERIOD = 0.25
#: Ticks for which a job is broadcast before its goal is accepted, so that it outlives this robot.
SPREADING_TICKS = 5
#: Seconds for which a job may be missing from the table, as when its robot has restarted.
MISSING_TIMEOUT = 10.0


@dataclass(eq=False)
class _Goal:
    robot: int
    request: Any
    accepted: Future
    ended: Future
    id: str = ""
    handle: Any = None
    is_kept: bool = False
    is_cancelled: bool = False
    ticks: int = 0
    seen_at: float = field(default_factory=time.monotonic)


class JobActions:
    def __init__(self, runtime: Runtime, node: "HostNode") -> None:
        self._node, self._scenario = node, runtime.scenario
        self._arrived: deque[_Goal] = deque()
        self._goals: list[_Goal] = []
        #: Each goal from its request until its execution, by the identity of the request.
        self._by_request: dict[int, _Goal] = {}
        context = runtime.onboard(runtime.node).context
        self._executor = executor = SingleThreadedExecutor(context=context)
        for robot_id, robot in node.host.robots.items():
            if self._scenario.controller_of(robot.spec).does_jobs:
                own = plain_node(
                    "jobs",
                    node.nodes[robot_id].get_namespace(),
                    context=context,
                    use_global_arguments=False,
                )
                ActionServer(
                    own,
                    Job,
                    ACTION,
                    self._execute,
                    callback_group=ReentrantCallbackGroup(),
                    goal_callback=self._receiver(robot_id),
                    cancel_callback=lambda _: CancelResponse.ACCEPT,
                )
                executor.add_node(own)
        thread = threading.Thread(target=executor.spin, daemon=True)
        thread.start()
        runtime.cleanup.callback(thread.join)
        runtime.cleanup.callback(executor.shutdown)
        runtime.every(runtime.tick_period, self._count_tick)
        runtime.every(PERIOD, self._poll, wall=True)

    def _receiver(self, robot: int) -> Callable[[Any], Any]:
        async def receive(request: Any) -> Any:
            goal = _Goal(robot, request, *(Future(executor=self._executor) for _ in range(2)))
            self._arrived.append(goal)
            if not await goal.accepted:
                return GoalResponse.REJECT
            self._by_request[id(request)] = goal
            return GoalResponse.ACCEPT

        return receive

    async def _execute(self, handle: Any) -> Any:
        goal = self._by_request.pop(id(handle.request))
        goal.handle = handle
        outcome: Outcome = await goal.ended
        if outcome.state == DONE:
            handle.succeed()
        elif outcome.state == CANCELLED and handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.abort()
        return Job.Result(
            id=outcome.id,
            state=outcome.state,
            robot=outcome.robot or "",
            done_at=outcome.done_at or 0.0,
            reason=outcome.reason or "",
        )

    def _count_tick(self) -> None:
        for goal in self._goals:
            goal.ticks += 1

    def _poll(self) -> None:
        self._goals += [self._arrived.popleft() for _ in range(len(self._arrived))]
        if not self._goals:
            return
        live = self._node.host.live
        jobs = {robot: self._jobs(robot) for robot in {g.robot for g in self._goals} & live.keys()}
        for goal in self._goals:
            if goal.robot in live:
                self._follow(goal, live[goal.robot].table.view, jobs[goal.robot])
            elif not goal.accepted.done():
                goal.accepted.set_result(False)
                goal.ended.set_result(None)
        self._goals = [goal for goal in self._goals if not goal.ended.done()]
        self._executor.wake()

    def _jobs(self, robot: int) -> dict[str, Outcome]:
        node = self._node
        rows = node.host.robots[robot].table.view.packed()
        snapshot = Snapshot(0.0, None, (node.status(robot),), table_rows=rows)
        return {job.id: job for job in snapshot.jobs(self._scenario)}

    def _follow(self, goal: _Goal, table: TableView, jobs: Mapping[str, Outcome]) -> None:
        if not goal.id:
            self._submit(goal, table, jobs)
            return
        if goal.is_kept and goal.ticks >= SPREADING_TICKS and not goal.accepted.done():
            goal.accepted.set_result(True)
        if not (outcome := jobs.get(goal.id)):
            if time.monotonic() - goal.seen_at > MISSING_TIMEOUT:
                self._submit(goal, table, jobs)
            return
        goal.seen_at = time.monotonic()
        if not goal.handle:
            return
        if outcome.state != OPEN:
            goal.ended.set_result(outcome)
            return
        if goal.handle.is_cancel_requested and not goal.is_cancelled:
            goal.is_cancelled = True
            table.put((CANCEL, goal.id), pack_value(True))
        goal.handle.publish_feedback(
            Job.Feedback(
                id=goal.id,
                robot=outcome.robot or "",
                progress=outcome.progress or "",
                time_left=-1.0 if outcome.time_left is None else outcome.time_left,
            )
        )

    def _submit(self, goal: _Goal, table: TableView, jobs: Mapping[str, Outcome]) -> None:
        """A goal that is refused is accepted and aborted, since only a result can say why."""
        goal.id = goal.id or goal.request.id or new_job_id()
        goal.seen_at, goal.ticks = time.monotonic(), 0
        try:
            if goal.id not in jobs or jobs[goal.id].state == REFUSED:
                keys = _keys_of(goal.request) | {"id": goal.id}
                table[REQUEST, goal.id] = read_job(keys, self._scenario.job_kinds, goal.id).data
        except (SwarmError, ValueError) as error:
            if not goal.accepted.done():
                goal.accepted.set_result(True)
            goal.ended.set_result(Outcome(goal.id, REFUSED, reason=str(error)))
        else:
            self._node.when_kept(lambda: setattr(goal, "is_kept", True))


def _keys_of(request: Any) -> dict[str, Any]:
    details = Document(request.details, "details").data or {}
    if not isinstance(details, dict) or "at" in details:
        raise SwarmError("details: must be a mapping of the kind's own keys")
    keys = {
        "to": list(request.to),
        "from": list(request.pick_up),
        "area": list(request.area),
        "priority": request.priority,
        "after": list(request.after),
        "model": request.model,
        "kind": request.kind,
    }
    return details | {key: value for key, value in keys.items() if value}
