"""Robot-steps per CPU second of whichever peer simulators this Python has, as JSON.

Each has ten agents with a view radius of 1 on 23 × 23 free cells, and is stepped from Python with
random actions drawn beforehand. They are different games: only the sizes match.
"""

import json
import random
import time
from importlib.util import find_spec
from statistics import median

AGENTS, SIDE, STEPS = 10, 23, 1000


def rate(step, choices, convert=list):
    actions = [convert([random.randrange(choices) for _ in range(AGENTS)]) for _ in range(STEPS)]
    step(actions[0])  # any compiling happens here
    start = time.process_time()
    for each in actions:
        step(each)
    return AGENTS * STEPS / (time.process_time() - start)


def lbforaging():
    from lbforaging.foraging import ForagingEnv

    env = ForagingEnv(
        players=AGENTS,
        min_player_level=1,
        max_player_level=2,
        min_food_level=1,
        max_food_level=1,
        field_size=(SIDE, SIDE),
        max_num_food=100,
        sight=1,
        max_episode_steps=10**9,
        force_coop=False,
    )
    env.reset(seed=0)
    return rate(env.step, 6)


def pogema():
    from pogema import GridConfig, pogema_v0

    sizes = {"num_agents": AGENTS, "size": SIDE, "obs_radius": 1, "max_episode_steps": 10**9}
    env = pogema_v0(GridConfig(density=0, on_target="restart", seed=0, **sizes))
    env.reset()
    return rate(env.step, 5)


def jumanji():
    import jax
    from jumanji.environments import LevelBasedForaging
    from jumanji.environments.routing.lbf.generator import RandomGenerator

    # Its generator allows at most 86 units of food on this grid.
    generator = RandomGenerator(grid_size=SIDE, num_agents=AGENTS, num_food=80, fov=1)
    env = LevelBasedForaging(generator, time_limit=10**9)
    (state, _), compiled = env.reset(jax.random.PRNGKey(0)), jax.jit(env.step)

    def step(actions):
        nonlocal state
        state, seen = compiled(state, actions)
        seen.reward.block_until_ready()

    return rate(step, 6, jax.numpy.array)


if __name__ == "__main__":
    peers = [peer for peer in (lbforaging, jumanji, pogema) if find_spec(peer.__name__)]
    print(json.dumps({peer.__name__: median(peer() for _ in range(3)) for peer in peers}))
