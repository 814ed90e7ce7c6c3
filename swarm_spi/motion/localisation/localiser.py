"""Where the robot is, and how sure it can be: an iterated extended Kalman filter.

Odometry moves the estimate and widens it. Scans of the map's walls, or poses from an outside
source, pull it back. Errors that repeat would not average out, so the filter estimates them beside
the pose: how the wheels slip, how late and smeared a scan is, and how thick the map draws walls.

A wall that the map draws out of place misleads every scan alike, however many there are. So the
bound also has the *map error*: what such walls would do to the pose, if it came from one scan.
"""

import cmath
import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from swarm_spi.geometry import Pose
from swarm_spi.geometry.frames import Points, between, compose, from_frame, length, wrap
from swarm_spi.motion.localisation.jambs import jambs_in_view
from swarm_spi.motion.localisation.matching import Pairs, patches_of, slopes_of
from swarm_spi.motion.localisation.trail import Trail
from swarm_spi.motion.localisation.walls import Walls
from swarm_spi.motion.sensing.senses import Sweep

#: What corrects the odometry: the walls by lidar, a pose topic, or nothing.
Reference = Literal["walls", "pose", "none"]
Array = NDArray[np.float64]

# The state begins with x, y and yaw.
POSE, YAW = slice(3), 2
#: The share by which true travel and true turning exceed the odometry's, and radians per metre.
GAIN, TURN_GAIN, VEER = 3, 4, 5
#: Seconds: by which readings are older than they seem, by which this one is older still, and from
#: a scan's first beam to its last. That is negative if the lidar spins against the beams' order.
LAG, JITTER, SWEEP = 6, 7, 8
#: Metres by which returns lie behind the faces of the map's walls.
DEPTH = 9
SIZE = 10

#: Standard deviations of x, y and yaw: of a robot put down by hand, the least after a
#: measurement, and of one that has been nudged or was put down badly.
PLACED = np.array([0.012, 0.012, math.radians(1.2)])
FIXED = np.array([0.003, 0.003, math.radians(0.25)])
NUDGED = np.array([0.06, 0.06, math.radians(7)])
#: Standard deviations of what both wheels slip, and of the difference between them.
SLIP, UNEVEN_SLIP = 0.025, 0.007
#: Metres of travel after which the slip may be a wholly different one, as on another floor.
SLIP_LASTS = 10.0
#: Variances that odometry gathers at random: of position per metre, and of yaw per metre or radian.
SCATTER, YAW_SCATTER = 0.01**2, math.radians(0.7) ** 2
#: Standard deviations of ``LAG``, ``JITTER`` and ``SWEEP`` at first, and of a stamp's jitter.
TIMING, STAMP_JITTER = np.array([0.07, 0.02, 0.15]), 0.008
#: Metres and radians that no number of measurements removes, as of a lidar mounted askew.
BIAS, YAW_BIAS = 0.02, math.radians(1)
#: The most map error in the pose, in multiples of a wall's. Each scan renews this share of it.
MOST_MAP_ERROR, RENEWAL = 3.0, 0.3
#: Standard deviations in a bound.
SIGMAS = 3
#: Metres and radians of disagreement that are a jump rather than drift.
JUMP, JUMP_ANGLE = 0.15, math.radians(20)
#: Fewer patches on walls than this correct nothing.
LEAST_MATCHES = 8
MOST_ITERATIONS = 8
#: The most radians in a metre by which a corridor may bend.
STRAIGHT = 0.05
_BIASES = np.diag(np.square([BIAS, BIAS, YAW_BIAS])) / SIGMAS**2


@dataclass(frozen=True, slots=True)
class Match:
    """What the filter would believe after a scan."""

    state: Array
    covariance: Array
    #: The covariance of x, y and yaw that comes of the map's errors.
    map_error: Array
    #: The shares of the scan's patches that lie on walls, and a little behind them.
    matched: float = 0.0
    behind: float = 0.0
    #: The walls in view leave no direction open.
    is_complete: bool = False
    #: A unit vector along the corridor, if the direction that they leave open is one.
    corridor: complex = 0j

    @property
    def pose(self) -> Pose:
        return _pose(self.state)


class Localiser:
    def __init__(self, walls: Walls, start: Pose, wheel_separation: float = 0.2) -> None:
        self._walls, self._track = walls, wheel_separation
        self._trail = Trail()
        self._slip_variances = np.square([SLIP, SLIP, UNEVEN_SLIP / wheel_separation])
        self.place(start)

    @property
    def uncertainty(self) -> float:
        """Metres by which the position may be wrong, in the direction in which it is least sure."""
        return self.ellipse[0]

    @property
    def ellipse(self) -> tuple[float, float, float]:
        """What holds the true position: its longer and shorter radius, and the longer's angle."""
        (xx, xy), (_, yy) = self.covariance[:2, :2].tolist()
        mean = SIGMAS**2 * (xx + yy) / 2
        excess = SIGMAS**2 * complex((xx - yy) / 2, xy)
        return math.sqrt(mean + abs(excess)), math.sqrt(mean - abs(excess)), cmath.phase(excess) / 2

    @property
    def yaw_uncertainty(self) -> float:
        return SIGMAS * math.sqrt(self.covariance[YAW, YAW])

    @property
    def covariance(self) -> Array:
        """Of x, y and yaw, with the errors that no measurement removes."""
        return self._covariance[POSE, POSE] + self._map_error + _BIASES

    def place(self, pose: Pose) -> None:
        """Start afresh, since what was learned at a wrong pose is wrong too."""
        state = np.zeros(SIZE)
        state[POSE] = pose.x, pose.y, pose.yaw
        variances = *PLACED**2, *self._slip_variances, *TIMING**2, self._walls.roughness**2
        map_error = np.diag([1, 1, 0]) * (self._walls.roughness / SIGMAS) ** 2
        self.accept(Match(state, np.diag(variances), map_error))
        self._is_just_placed = True

    def accept(self, match: Match) -> None:
        self._state, self._covariance = match.state, match.covariance
        self._map_error = match.map_error
        self.pose, self._is_just_placed = match.pose, False

    def advance(self, motion: Pose, seconds: float) -> None:
        """Follow one step of the odometry."""
        if seconds:
            self._trail.advance(motion, seconds)
        metres, radians = length(motion), abs(motion.yaw)
        if not (metres or radians):
            return
        gain, turn_gain, veer = self._state[GAIN:LAG].tolist()
        turn = motion.yaw * (1 + turn_gain) + veer * motion.x
        step = Pose(motion.x * (1 + gain), motion.y * (1 + gain), turn)
        before, self.pose = self.pose, compose(self.pose, step)
        dx, dy = self.pose.x - before.x, self.pose.y - before.y
        self._state[POSE] = self.pose.x, self.pose.y, self.pose.yaw
        slopes = np.eye(SIZE)
        slopes[:2, YAW], slopes[:2, GAIN] = (-dy, dx), (dx, dy)
        slopes[YAW, TURN_GAIN], slopes[YAW, VEER] = motion.yaw, motion.x
        rolled = metres + radians * self._track / 2
        noise = np.zeros(SIZE)
        noise[POSE] = SCATTER * rolled, SCATTER * rolled, YAW_SCATTER * (metres + radians)
        noise[GAIN:LAG] = self._slip_variances * (rolled / SLIP_LASTS)
        noise[DEPTH] = self._walls.roughness**2 * metres / SLIP_LASTS
        noise[LAG] = noise[SWEEP] = TIMING[1] ** 2 * seconds / 10
        self._covariance = slopes @ self._covariance @ slopes.T + np.diag(noise)

    def doubt(self, metres: float, radians: float) -> None:
        """The robot may have moved this much without the odometry showing it."""
        self._covariance = _widened(self._covariance, np.array([metres, metres, radians]) / SIGMAS)

    def deskew(self, sweep: Sweep, match: Match | None = None) -> Points:
        """The scan's points as the robot would see them now, all at once."""
        state = match.state if match else self._state
        return self._trail.carry(sweep.points, _times(state, sweep.age, sweep.phases))

    def fix(self, pose: Pose) -> bool:
        """Correct the estimate by an outside source's pose. False if that would take a jump."""
        state, covariance = self._with_new_jitter(TIMING[1])
        time = _times(state, 0.0, np.zeros(1))
        (place,), (heading,) = self._trail.at(time)
        then = compose(self.pose, Pose(place.real, place.imag, heading))
        slopes = np.eye(3, SIZE)
        slopes[:, LAG] = slopes[:, JITTER] = -self._rates(state, time)[0]
        slack = SIGMAS * np.sqrt(np.diag(slopes @ covariance @ slopes.T))
        off = between(then, pose)
        if length(off) > JUMP + max(slack[:2]) or abs(off.yaw) > JUMP_ANGLE + slack[YAW]:
            return False
        errors = np.array([then.x - pose.x, then.y - pose.y, -off.yaw])
        # The source is trusted, so a disagreement is taken to be the odometry's.
        covariance = _widened(covariance, np.abs(errors) / SIGMAS + FIXED)
        shift, covariance = _update(covariance, slopes, errors, (2 * FIXED) ** -2)
        self.accept(Match(state + shift, covariance, self._map_error))
        return True

    def match(self, sweep: Sweep) -> Match:
        """What the scan makes of the estimate. Nothing changes until that is accepted."""
        patches, phases = patches_of(sweep.points, sweep.phases)
        state, covariance = self._with_new_jitter(STAMP_JITTER if sweep.is_stamped else TIMING[1])
        match = self._iterate(state, covariance, patches, phases, sweep.age)
        if self._is_just_placed and (match.is_complete or match.corridor):
            # If it is already turning, a heading that was set wrongly must not pass for late scans.
            unsure = _widened(covariance, NUDGED * (0, 0, 1))
            match = self._iterate(state, unsure, patches, phases, sweep.age)
        # An obstacle puts returns in front of a wall. A wrong pose puts them just behind it, but
        # so does wrong timing in a turn.
        has_turned = np.ptp(self._trail.at(np.linspace(-0.5, 0, 6))[1]) > NUDGED[YAW]
        if (match.behind > 0.05 and not has_turned) or self._is_just_placed:
            wider = self._iterate(state, _widened(covariance, NUDGED), patches, phases, sweep.age)
            is_near = length(between(match.pose, wider.pose)) < JUMP
            if is_near and wider.matched > match.matched + 0.05:
                match = wider
        return self._sight_jambs(match, sweep) if match.corridor else match

    def settle(self, points: Points) -> Match:
        """The match of a scan taken at rest, for a robot whose pose is only roughly known."""
        patches, phases = patches_of(points, np.zeros(len(points)))
        return self._iterate(self._state, _widened(self._covariance, NUDGED), patches, phases, 0.0)

    def _with_new_jitter(self, deviation: float) -> tuple[Array, Array]:
        state, covariance = self._state.copy(), self._covariance.copy()
        state[JITTER] = covariance[JITTER] = covariance[:, JITTER] = 0
        covariance[JITTER, JITTER] = deviation**2
        return state, covariance

    def _noise(self, points: Points) -> Array:
        """The variance of each point's gap to its wall."""
        return (0.01 + 0.005 * np.abs(points)) ** 2 + self._walls.roughness**2 / 2

    def _sight_jambs(self, match: Match, sweep: Sweep) -> Match:
        """The match, corrected along its corridor by the openings that are in view."""
        state, covariance = match.state, match.covariance
        arms = self.deskew(sweep, match) * np.exp(1j * state[YAW])
        found, normals, gaps = jambs_in_view(self._walls, complex(*state[:2]), arms, match.corridor)
        if not len(found):
            return match
        arms, phases, errors = arms[found], sweep.phases[found], gaps + state[DEPTH]
        rates = self._rates(state, _times(state, sweep.age, phases))
        slopes, noise = _all_slopes(slopes_of(arms, normals), rates, phases), self._noise(arms)
        used = errors**2 < SIGMAS**2 * (noise + ((slopes @ covariance) * slopes).sum(1))
        if not used.any():
            return match
        # The slivers overlap, so together they weigh as much as one.
        weights = 1 / (noise[used] * np.count_nonzero(used))
        shift, covariance = _update(covariance, slopes[used], errors[used], weights)
        # The way along now rests on a single face, with all of that face's error.
        along = np.array([match.corridor.real, match.corridor.imag, 0])
        lacking = max(self._walls.roughness**2 - along @ match.map_error @ along, 0)
        map_error = match.map_error + lacking * np.outer(along, along)
        covariance = _widened(covariance, FIXED)
        return replace(match, state=state + shift, covariance=covariance, map_error=map_error)

    def _iterate(
        self, prior: Array, covariance: Array, patches: Points, phases: Array, age: float
    ) -> Match:
        """Pair and correct in turn, with a gate that closes from the prior's width to the noise."""
        noise = self._noise(patches)
        state, rates = prior, self._rates(prior, _times(prior, age, phases))
        for iteration in range(MOST_ITERATIONS):
            arms = self._trail.carry(patches, _times(state, age, phases)) * np.exp(1j * state[YAW])
            pairs = Pairs.of(self._walls, complex(*state[:2]), arms)
            errors = pairs.gaps + state[DEPTH]
            slopes = _all_slopes(pairs.slopes, rates, phases)
            doubt = ((slopes @ covariance) * slopes).sum(1) / 4**iteration
            misfits = errors**2 / (SIGMAS**2 * (noise + doubt))
            used = misfits < 1
            behind = float(np.mean(~used & (errors < 0) & (errors > -2 * JUMP)))
            if np.count_nonzero(used) < LEAST_MATCHES:
                return Match(prior, covariance, self._map_error, 0.0, behind)
            firm, unmeasured = pairs.firm_slopes(used)
            slopes = _all_slopes(firm, rates, phases)[used]
            shares = pairs.shares(used)[used]
            weights = shares * (1 - misfits[used]) ** 2 / noise[used]
            errors = errors[used] - slopes @ (state - prior)
            shift, posterior = _update(covariance, slopes, errors, weights)
            step, state = prior + shift - state, prior + shift
            if (doubt < noise)[used].all() and np.abs(slopes @ step).max() < 0.01:
                break
        # The direction of a corridor is itself measured, and its noise would pass for news of the
        # way along it. So nothing is learned of an unmeasured motion, or of the slip in it.
        kept = np.zeros((SIZE, SIZE))
        kept[POSE, POSE], kept[GAIN, GAIN] = unmeasured, unmeasured.any()
        state = state - kept @ (state - prior)
        posterior += kept @ (covariance - posterior) @ kept.T
        # What the walls have just measured stays a little open, for the next scan to move.
        measured = np.eye(3) - unmeasured
        posterior[POSE, POSE] += (measured * FIXED**2) @ measured.T
        matched, corridor = float(used.mean()), _corridor(unmeasured)
        # The less of a scan fits the walls, the more of that may be clutter which fits by chance.
        weights = shares * matched**2
        map_error = self._renewed_map_error(firm[used], pairs.gaps[used], weights, unmeasured)
        return Match(state, posterior, map_error, matched, behind, not unmeasured.any(), corridor)

    def _renewed_map_error(
        self, by_pose: Array, gaps: Array, weights: Array, unmeasured: Array
    ) -> Array:
        """After a scan with these slopes and gaps. Along an unmeasured motion, it stays."""
        # The gaps show how true the walls are. They understate it, as the pose has taken up some.
        variance = min(2 * float(gaps.var()), self._walls.roughness**2)
        with_depth = np.column_stack([by_pose, np.ones(len(by_pose))])
        information = (with_depth.T * weights) @ with_depth
        fresh = np.linalg.inv(information + np.eye(4) / MOST_MAP_ERROR**2)[POSE, POSE]
        before, measured = self._map_error, np.eye(3) - unmeasured
        fresh = variance * measured @ fresh @ measured.T
        fresh += unmeasured @ before @ unmeasured.T
        return np.asarray(before + RENEWAL * (fresh - before))

    def _rates(self, state: Array, times: Array) -> Array:
        """How fast x, y and yaw were changing at each time."""
        velocities, turn_rates = self._trail.rates(times)
        velocities = from_frame(Pose(0, 0, state[YAW]), velocities)
        return np.column_stack([velocities.real, velocities.imag, turn_rates])


def _pose(state: Array) -> Pose:
    x, y, yaw = state[POSE].tolist()
    return Pose(x, y, wrap(yaw))


def _corridor(unmeasured: Array) -> complex:
    """The direction of the motion on which this projects, if it is nearly straight."""
    x, y, yaw = max(unmeasured.T.tolist(), key=lambda column: math.hypot(*column))
    metres = math.hypot(x, y)
    return complex(x, y) / metres if abs(yaw) < STRAIGHT * metres else 0j


def _times(state: Array, age: float, phases: Array) -> Array:
    return np.asarray(state[SWEEP] * phases - (age + state[LAG] + state[JITTER]))


def _widened(covariance: Array, deviations: Array) -> Array:
    wider = covariance.copy()
    wider[POSE, POSE] += np.diag(deviations**2)
    return wider


def _all_slopes(by_pose: Array, rates: Array, phases: Array) -> Array:
    """How each patch's error grows with each part of the state."""
    by_time = (by_pose * rates).sum(1)
    slopes = np.zeros((len(phases), SIZE))
    slopes[:, POSE], slopes[:, SWEEP], slopes[:, DEPTH] = by_pose, by_time * phases, 1
    slopes[:, LAG] = slopes[:, JITTER] = -by_time
    return slopes


def _update(prior: Array, slopes: Array, errors: Array, weights: Array) -> tuple[Array, Array]:
    """The shift of the state that best removes these errors, and the covariance after it."""
    weighted = slopes.T * weights
    covariance: Array = np.linalg.inv(np.linalg.inv(prior) + weighted @ slopes)
    return -covariance @ (weighted @ errors), (covariance + covariance.T) / 2
