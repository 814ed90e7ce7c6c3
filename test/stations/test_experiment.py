"""The paper's experiment on its two scenarios. benchmarks/stations.py has the others."""

from dataclasses import asdict

import pytest
from support import schedules
from support.stations import repeat

from swarm_spi.learning.chains import make_chains
from swarm_spi.scenario.loading import load_any
from swarm_spi.stations.experiment import Repetition, play
from swarm_spi.stations.outcome import Outcome, Visit


@pytest.mark.parametrize(
    ("name", "required", "optimum", "shortest"),
    [("school", 42, 23, 7), ("production", 505, 310, 35)],
)
@pytest.mark.long
def test_the_default_learner_waits_little_and_its_best_schedules_are_sound(
    name, required, optimum, shortest
):
    experiment = repeat(scenario := load_any(name))
    assert experiment.judged == slice(50, 100)
    assert experiment.summary()["waiting_time"] <= required
    assert experiment.summary()["failed"] <= 0.02
    assert name != "school" or experiment.first_rules["FreeSpace Max"] >= 0.9
    for repetition in experiment.results:
        best = repetition.best
        schedule = [(each.agent, each.station, each.start, each.end) for each in best.visits]
        assert not schedules.violations(asdict(scenario.task), schedule)
        assert schedules.waiting_time(schedule) == repetition.best_so_far[-1] >= optimum
        assert best.makespan >= shortest


@pytest.mark.parametrize("form", ["credit", "literal"])
def test_learning_ends_with_exploring_and_a_seed_repeats(form):
    scenario = load_any("school", ["runs=12", "learner.exploring_runs=8", f"learner.form={form}"])
    one, two = (play(scenario, make_chains(scenario.chain_settings)) for _ in range(2))
    assert one.waiting_times == two.waiting_times
    assert (len(one.waiting_times), one.learner.runs) == (12, 8)


def test_the_best_so_far_passes_over_failures_and_not_over_zero():
    repetition = Repetition(make_chains())
    for start in (None, 3, None, 1, 2):
        visits = (Visit("a", "x", 1, start, start),) if start else ()
        repetition.add(Outcome(("a",), visits, () if start else ("deadlock",)))
    assert repetition.best_so_far == [None, 2, 2, 0, 0]
    assert [run for run, _ in repetition.failures] == [1, 3]


def test_a_run_reports_progress_and_a_stopped_one_is_neither_kept_nor_learned_from():
    scenario, told = load_any("school"), [0.0]
    learner = make_chains(scenario.chain_settings)
    stopped = play(scenario, learner, lambda: told[-1] > 2.3, told.append)
    assert told == sorted(told)
    assert 2.3 < told[-1] < 3
    whole = play(load_any("school", ["runs=2"]), make_chains(scenario.chain_settings))
    assert stopped.waiting_times == whole.waiting_times
    assert learner.state() == whole.learner.state()
