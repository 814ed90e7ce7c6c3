"""The learner as a user meets it. Thresholds lie well under what it earns on any seed."""

import gc
import random
import sys
from statistics import fmean

import pytest
from support.learners import (
    FIELD,
    FOOD,
    FORWARD,
    LEFT,
    RIGHT,
    WALL,
    Run,
    learner_for,
    premises,
    quiz,
    trained,
    view,
)

from swarm_spi.learning import make_learner
from swarm_spi.learning.rulebook import main_rules, outline
from swarm_spi.tasks import Foraging, Pills

ROBOTS = 5
#: Food per robot in the second 500 steps. Random earns 16, tabular Q 50 and the script 130.
SKILLED = 110


def late_yield(wrap, task=FIELD):
    """``wrap`` makes a policy from a random number generator."""
    run, policies = Run(task, ROBOTS), [wrap(random.Random(seed)) for seed in range(ROBOTS)]
    run.play(policies, 500)
    return run.play(policies, 500)


def rewarded_by(reward_of):
    """A learner whose reward is ``reward_of(food, view before, action, rng)``."""

    def wrap(rng):
        learner, last = learner_for(FIELD, seed=rng.getrandbits(32)), [view(), LEFT]

        def policy(observation, reward):
            last[:] = observation, learner.step(observation, reward_of(reward, *last, rng))
            return last[1]

        return policy

    return wrap


@pytest.fixture(scope="module")
def forager():
    return trained(steps=2000)


def test_it_discovers_food_ahead_and_the_ways_to_it(forager):
    assert "food ahead" in forager.goals()["reward"]
    assert {"food left", "food right"} <= set(forager.goals()["food ahead"])
    assert {
        "food ahead, forward -> reward",
        "food left, turn left -> food ahead",
        "food ahead-right, forward -> food right",
    } <= set(premises(forager.rules()))
    main = main_rules(forager.rules())
    assert len(main) < 15
    assert sum(rule.share for rule in main) >= 0.9


def test_it_discovers_that_the_pill_comes_first():
    learner = trained(Pills(), steps=2000)
    assert outline(learner.rules()) == [
        "pill ahead, forward -> has_pill",
        "has_pill, food ahead, forward -> reward",
    ]
    goals = learner.goals()
    assert {"has_pill", "food ahead"} <= set(goals)
    assert "pill ahead" in goals["has_pill"]


def test_it_does_as_well_with_sensors_values_and_actions_shuffled():
    def wrap(rng):
        order, actions = rng.sample(range(8), 8), rng.sample(range(3), 3)
        values = [rng.sample(range(4), 4) for _ in order]
        learner = make_learner("fs", [4] * 8, 3, rng.getrandbits(32))
        return lambda seen, r: actions[learner.step([values[s][seen[s]] for s in order], r)]

    assert late_yield(wrap) > SKILLED


def test_it_learns_through_noisy_sensors():
    def wrap(rng):
        learner = learner_for(FIELD, seed=rng.getrandbits(32))
        return lambda seen, reward: learner.step(
            [rng.randrange(4) if rng.random() < 0.05 else value for value in seen], reward
        )

    assert late_yield(wrap) > 0.75 * SKILLED


@pytest.mark.parametrize(
    "reward_of",
    [
        pytest.param(lambda food, *_: 0.01 * food, id="fractional"),
        pytest.param(lambda food, *_: food - 1, id="negative"),
        pytest.param(lambda food, *_: food + 0.3, id="positive"),
        pytest.param(lambda food, _, action, rng: food - 0.1 * (action == FORWARD), id="fuel"),
        pytest.param(lambda food, _, action, rng: food + 2 - 0.1 * (action != FORWARD), id="turns"),
        pytest.param(lambda food, *rest: food + rest[-1].gauss(0, 0.1), id="noisy"),
    ],
)
def test_it_forages_whatever_the_scale_of_the_rewards(reward_of):
    assert late_yield(rewarded_by(reward_of)) > 0.75 * SKILLED


def test_it_avoids_what_is_penalised():
    assert late_yield(rewarded_by(lambda food, *_: -food)) < 4


@pytest.mark.parametrize("payoffs", [(0, 0, 1), (0.2, 0.5, 0.8), (-3, -2, -1), (-1, -1, 0.5)])
def test_it_picks_the_best_of_graded_rewards(payoffs):
    learner = make_learner("fs", [3, 2, 4], 3)
    rewards = quiz(learner, lambda seen, action: payoffs[(seen[0] + action) % 3], 3000)
    assert rewards[1000:].count(max(payoffs)) > 1850


@pytest.mark.parametrize(("outcomes", "gambles"), [((1, -5), 0), ((5, -1), 1)])
@pytest.mark.parametrize("seed", range(4))
def test_it_takes_a_gamble_only_if_it_pays(outcomes, gambles, seed):
    rng, learner = random.Random(f"outcomes {seed}"), make_learner("fs", [2], 2, seed)
    rewards = quiz(learner, lambda _, bet: bet * rng.choice(outcomes), 1000)
    assert fmean(map(bool, rewards[500:])) == pytest.approx(gambles, abs=0.15)


def test_it_finds_two_conditions_of_which_neither_tells_anything_alone():
    rewards = quiz(make_learner("fs", [2, 2, 3], 2), lambda s, a: a == s[0] ^ s[1], 2000)
    assert fmean(rewards[1000:]) > 0.8


@pytest.mark.parametrize(("memory", "rate"), [(1, 0.5), (2, 1)])
def test_a_condition_looks_as_far_back_as_its_memory(memory, rate):
    learner, cues = make_learner("fs", {"lamp": ("red", "blue")}, 2, memory=memory), [0, 0]

    def reward_of(seen, action):
        cues.append(seen[0])
        return action == cues[-3]

    assert fmean(quiz(learner, reward_of, 1500)[500:]) == pytest.approx(rate, abs=0.1)
    assert ("blue lamp 2 steps ago, a1 -> reward" in premises(learner.rules())) == (memory == 2)


def test_it_recovers_when_left_and_right_swap():
    run, learners = Run(robots=ROBOTS), [learner_for(FIELD, seed=seed) for seed in range(ROBOTS)]
    run.play([learner.step for learner in learners], 1000)
    swapped = [lambda *p, step=each.step: (FORWARD, RIGHT, LEFT)[step(*p)] for each in learners]
    run.play(swapped, 300)
    assert run.play(swapped, 500) > SKILLED
    turns = [learner.step(view(left=FOOD), 0) for learner in learners]
    assert turns.count(RIGHT) > ROBOTS / 2


def test_robots_that_block_each_other_do_not_lock_up():
    crowded = Foraging(size=(10, 8), food=8, exclusive=True)
    assert late_yield(lambda rng: learner_for(crowded, seed=rng.getrandbits(32)).step, crowded) > 60


def test_it_recovers_when_food_turns_bad():
    run, learner = Run(), learner_for(FIELD)
    run.play([learner.step], 1500)
    poisoned = [lambda seen, reward: learner.step(seen, -reward)]
    run.play(poisoned, 300)
    assert run.play(poisoned, 500) < 15


def test_each_action_names_a_rule_that_fits_and_that_no_fitting_rule_outranks():
    learner, named = learner_for(FIELD, memory=0), []

    def fits(rule, observation):
        words = learner.vocabulary
        return all(
            words.meets(words.parse(p), observation) for p in rule.conditions + rule.subgoals
        )

    def policy(observation, reward):
        action = learner.step(observation, reward)
        if rule := learner.last_rule():
            named.append(rule)
            assert rule.actions == (FIELD.actions[action],)
            if not (is_exception(rule) or len(named) % 10):
                general = [other for other in learner.rules() if not is_exception(other)]
                assert rule in general
                assert fits(rule, observation)
                for other in general:
                    if other.actions != rule.actions and fits(other, observation):
                        outranking.append(other.forecast > rule.forecast)
        return action

    def is_exception(rule):
        return len(rule.conditions) == 8 or "where" in str(rule)

    outranking = []
    Run().play([policy], 1000)
    assert len(named) > 750
    assert fmean(outranking) < 0.02  # Forecasts drift a little between two rankings.


def test_looking_at_it_changes_nothing():
    watched, alone = learner_for(FIELD), trained(steps=400)
    Run().play([watched.step], 400, lambda: (watched.rules(), watched.state(), watched.pursuit()))
    assert watched.state() == alone.state()


def test_memory_is_bounded_even_where_nothing_repeats():
    learner, rng = make_learner("fs", [3] * 4, 2, window=64), random.Random(0)
    sizes = []
    for seed in range(8):
        quiz(learner, lambda *_: rng.choice((-1, 0, 0, 1)), 500, seed)
        sizes.append(footprint(learner))
    assert max(sizes[4:]) < 1.3 * max(sizes[:4])


def footprint(root):
    """The bytes that an object holds, leaving out code."""
    seen, waiting = {}, [root]
    while waiting:
        item = waiting.pop()
        if id(item) not in seen and not callable(item):
            seen[id(item)] = sys.getsizeof(item)
            waiting += gc.get_referents(item)
    return sum(seen.values())


def test_no_rule_spans_two_episodes():
    learner = make_learner("fs", [2], 1)
    for _ in range(50):
        learner.step([0], 5)
        learner.end_episode([1], 0)
    assert [rule.forecast for rule in learner.rules()] == [0]
    assert len(learner.give()) == 50


class TestOtherGoals:
    @pytest.fixture
    def learner(self, forager):
        learner = learner_for(FIELD)
        learner.restore(forager.state())
        return learner

    def test_a_forecast_is_discounted_for_each_step(self, learner):
        goal, forecasts = learner.vocabulary.parse("food ahead"), []
        for place in "ahead", "left", "ahead_left":
            learner.sense(view(**{place: FOOD}), 0)
            forecasts.append(learner.forecast(goal))
        assert forecasts == pytest.approx([1, 0.88, 0.77], rel=0.05)

    def test_it_pursues_a_goal_that_was_never_rewarded(self, learner):
        goal = learner.vocabulary.parse("wall behind")
        learner.sense(view(ahead_left=WALL, left=WALL, behind_left=WALL), 0)
        assert learner.chance(goal, RIGHT) > 0.9 > 0.1 > learner.chance(goal, LEFT)
        assert learner.act(goal) == RIGHT
        assert learner.last_rule() in learner.rules(goal)
        assert learner.pursuit() == ("wall behind", pytest.approx(0.9, rel=0.1))

    def test_it_pursues_a_conjunction(self):
        learner = trained(Pills(), steps=1500)
        goal, run, reached = learner.vocabulary.parse("has_pill and food behind"), Run(Pills()), []

        def policy(observation, reward):
            learner.sense(observation, reward)
            reached.append(learner.forecast(goal) == 1)
            return learner.act(goal)

        run.play([policy], 600)
        assert sum(reached) > 100

    def test_a_barred_action_is_never_taken(self, learner):
        for _ in range(100):
            learner.sense(view(ahead=FOOD), 0)
            assert learner.act(barred=frozenset([FORWARD])) != FORWARD

    def test_standing_still_is_no_experience(self, learner):
        for _ in range(3):
            learner.sense(view(ahead=FOOD), 1)
        assert learner.give() == []
        assert learner.last_rule() is None
