"""The controller ``disperse``: spread out to watch the most floor, and stay connected by radio."""

from dataclasses import dataclass

from swarm_spi.control import (
    Controller,
    DriveCommand,
    GoTo,
    Posts,
    RobotView,
    places_near,
    stay_connected,
)
from swarm_spi.settings import setting

#: Seconds between two looks at the posts, and for which the others get notice of a move.
LOOK_PERIOD, NOTICE = 1.0, 2.5
#: Seconds for which a robot may be held back before it makes its post where it is.
LONGEST_HOLD_UP = 6.0
#: What any move must gain, in squares of the reach. A long one must gain more, less so with time.
TOLL = 0.1


@dataclass
class Disperse(Controller):
    """Spread out to watch the most floor, and stay connected by radio."""

    reach: float | None = setting(
        None,
        "Metres within which a robot watches the floor; null for half the radio's range.",
        minimum=0.1,
        maximum=1000,
    )

    def __post_init__(self) -> None:
        self._posts = Posts()
        self._post: complex | None = None
        self._looks_at, self._leaves_at, self._held_back = NOTICE, 0.0, 0.0

    def step(self, robot: RobotView) -> DriveCommand | None:
        if self._post is None or self._held_back > LONGEST_HOLD_UP:
            self._post, self._held_back = robot.position, 0.0
        is_there = abs(robot.position - self._post) < robot.radius
        if robot.time >= self._looks_at:
            self._looks_at = robot.time + LOOK_PERIOD * robot.random.uniform(0.5, 1.5)
            self._posts.read(robot, reach := self.reach or robot.radio_range / 2)
            if is_there and (post := self._best_post(robot, self._post, reach)) != self._post:
                self._post, self._leaves_at, is_there = post, robot.time + NOTICE, False
        self._posts.publish(robot, self._post, is_held=is_there)
        if robot.time < self._leaves_at:
            return None
        is_going = (
            robot.navigation == "under way" or abs(complex(robot.velocity)) > robot.max_speed / 2
        )
        self._held_back = 0.0 if is_there else self._held_back + robot.period * (not is_going)
        goal = GoTo(self._post.real, self._post.imag)
        return stay_connected(robot, goal, {} if is_there else self._posts.groups)

    def _best_post(self, robot: RobotView, post: complex, reach: float) -> complex:
        """Of some places near a random post, the best that keeps the posts connected."""
        posts, needed = self._posts, self._posts.joins(post)
        robot.report("covers", round(posts.worth(post), 2))
        around = [post, *posts.places][int(robot.random.random() ** 2 * (1 + len(posts.places)))]
        gains = {post: posts.worth(post)}
        for place in places_near(robot, robot.radio_range, tries=25, around=around):
            if (joined := posts.joins(place)) and joined >= needed:
                toll = reach**2 * (
                    TOLL
                    + abs(place - post) / robot.max_speed / max(robot.time - self._leaves_at, 1)
                )
                gains[place] = posts.worth(place) - toll
        return max(gains, key=gains.__getitem__)
