"""Whole swarms on simulated wheels, judged by their true poses."""

from dataclasses import dataclass
from typing import ClassVar

import pytest
from support.jobs import JobRun, check_under_faults

from swarm_spi.common.files import SHARE
from swarm_spi.core.faults import Faults
from swarm_spi.jobs import Jobs, Kind, UnableError, intake
from swarm_spi.jobs.entry import CANCEL
from swarm_spi.jobs.job import MOST_OPEN
from swarm_spi.scenario import load
from swarm_spi.sim.swarm import Swarm

TWO_ROOMS = {"rows": ["......#..", "......#..", "......#.."], "cell": 0.6}


@pytest.mark.parametrize("seed", range(2))
def test_no_accepted_job_is_lost_or_worked_on_twice_at_once_under_random_faults(seed):
    check_under_faults(seed)


def test_the_matching_is_the_best_in_all_and_not_the_greedy_one():
    # r2 is nearest to the first job, but then r1 would have to drive past it to the second.
    jobs = [{"to": [2.0, 1.0]}, {"to": [4.0, 1.0]}]
    run = JobRun([(0.5, 1), (2.8, 1)], jobs, radio={"loss": 0.3})
    assert [job.robot for job in run.finish().values()] == ["r1", "r2"]
    assert run.was_done("1", [2, 1])


def test_priority_predecessors_and_the_time_set_the_order():
    jobs = [
        {"id": "near", "to": [1.3, 1]},
        {"id": "urgent", "to": [2, 1], "priority": 1},
        {"id": "later", "to": [1.9, 1], "after": "near", "priority": 2},
        {"id": "last", "to": [1.6, 1], "at": 25, "priority": 3},
    ]
    done = JobRun([(1, 1)], jobs).finish()
    assert sorted(done, key=lambda job: done[job].done_at) == ["urgent", "near", "later", "last"]
    assert 25 < done["last"].done_at < 32


def test_a_job_that_nobody_can_do_ends_with_its_reason_and_the_others_go_to_who_can():
    jobs = [
        {"id": "wall", "to": [3.9, 1]},
        {"id": "shut", "to": [4.8, 1]},
        {"id": "across", "from": [1, 1], "to": [4.8, 1]},
        {"id": "model", "to": [1, 1], "model": "tb4_lite"},
        {"id": "next", "to": [1, 1], "after": "wall"},
        {"id": "far", "from": [3.2, 0.3], "to": [0.3, 0.3]},
        {"id": "waffle", "to": [1.2, 1.3], "model": "tb3_waffle_pi"},
    ]
    starts = [(0.8, 0.5), (2, 1.3, {"model": "tb3_waffle_pi"})]
    run = JobRun(starts, jobs, map=TWO_ROOMS, controller={"name": "jobs", "endurance": 20})
    assert {job.id: job.reason or job.robot for job in run.finish(20).values()} == {
        "wall": "x 3.9, y 1 is in a wall of the map",
        "shut": "there is no way to x 4.8, y 1",
        "across": "there is no way to x 4.8, y 1",
        "model": "it needs a robot of the model tb4_lite",
        "next": "it waits for wall, which is impossible",
        "far": "no robot has enough charge left to finish it",
        "waffle": "r2",
    }
    assert list(run.work) == ["waffle"]


def test_a_job_waits_for_the_only_robot_that_can_do_it_while_that_is_cut_off():
    starts = [(1, 1), (2, 1, {"model": "tb3_waffle_pi"})]
    run = JobRun(starts, faults=[{"at": 0, "do": "split", "robots": "r2", "duration": 15}])
    run.submit(1, "waffle", {"to": [2.5, 1], "model": "tb3_waffle_pi"})
    assert run.finish()["waffle"].robot == "r2"


@pytest.mark.parametrize(("to", "workers"), [([1.3, 2], [1]), ([6, 2], [1, 2])])
def test_a_job_moves_to_a_robot_that_is_much_better_placed_but_a_load_does_not(to, workers):
    job = {"from": to, "to": [6, 1]} if len(workers) == 1 else {"to": to}
    faults = [{"at": 0, "do": "kill", "robots": "r2", "duration": 9}]
    run = JobRun([(1, 2), (5.5, 2.5)], [job], faults=faults)
    run.finish()
    assert run.workers("1") == workers


@pytest.mark.parametrize("lead", ["prefer", "never"])
def test_a_dead_carriers_job_is_begun_afresh_within_seconds(lead):
    starts = [(1, 1, {"lead": lead}), (3, 1), (5, 1), (7, 1)]
    job = {"from": [1.3, 1], "to": [1.3, 2.5]}
    run = JobRun(starts, [job], radio={"range": 2.5, "loss": 0.3})
    run.until(lambda: run.jobs["1"].progress == "carrying")
    run.wait(2)
    run.swarm.host.apply_faults(Faults(down=(1,)))
    run.until(lambda: run.in_hand == {2: "1"}, 6)


def test_a_robot_that_drives_out_of_range_keeps_its_job_and_then_comes_back_in_touch():
    run = JobRun([(3, 2), (4, 2)], [{"to": [7, 2]}], radio={"range": 2})
    run.finish()
    assert (run.workers("1"), run.connected_pairs()) == ([2], set())
    run.until(run.connected_pairs, 40)
    run.wait(3)
    assert run.table(1).packed() == run.table(2).packed()


def test_an_idle_robot_leaves_the_place_that_another_needs():
    starts = [(1, 1), (2, 1, {"model": "tb3_waffle_pi"})]
    run = JobRun(starts, [{"to": [1, 1], "model": "tb3_waffle_pi"}])
    assert run.finish(20)["1"].state == "done"


def test_an_area_is_divided_and_all_of_it_is_passed_though_a_robot_dies():
    faults = [{"at": 12, "do": "kill", "robots": "r2"}]
    run = JobRun([(0.5, 0.5), (2, 0.5), (3, 0.5)], [{"area": [0.5, 1, 3.5, 3]}], faults=faults)
    assert run.finish()["1"].state == "done"
    passed = [point for work in run.work.values() for _, point in work]
    for x, y in ((x / 4, y / 4) for x in range(2, 15) for y in range(4, 13)):
        assert min(abs(point - complex(x, y)) for point in passed) < 0.5
    assert {robot for work in run.work.values() for robot, _ in work} == {1, 2, 3}


def test_a_known_id_does_nothing_and_a_cancelled_job_stops_its_robot():
    run = JobRun([(1, 1), (1, 3)])
    run.submit(1, "once", {"to": [1.3, 1]})
    first = run.finish()["once"]
    run.submit(2, "once", {"to": [7, 3]})
    run.submit(2, "long", {"to": [7, 3]})
    run.until(lambda: run.in_hand)
    run.table(1)[CANCEL, "long"] = True
    run.wait(1)
    assert not run.in_hand
    assert (run.jobs["once"], run.jobs["long"].state) == (first, "cancelled")


def test_jobs_past_the_limit_and_bad_ones_are_refused_and_may_be_sent_again():
    run = JobRun([(1, 1)], [{"to": [7, 3]}] * MOST_OPEN)
    run.submit(1, "extra", {"to": [1, 1]})
    run.submit(1, "bad", {"to": "the moon"})
    run.submit(1, "worse", 7)
    run.wait(3)
    jobs = run.jobs
    assert [jobs[job].state for job in ("extra", "bad", "worse")] == ["refused"] * 3
    assert jobs["extra"].reason == "the swarm has 1,000 open jobs, which is the limit"
    assert jobs["bad"].reason.startswith("to: must be a list of 2")
    run.table(1)[CANCEL, "1"] = True
    run.wait(0.4)
    run.submit(1, "extra", {"to": [1, 1], "priority": 1})
    run.until(lambda: run.jobs["extra"].state == "done", 10)


def test_only_the_oldest_jobs_that_have_ended_are_forgotten(monkeypatch):
    monkeypatch.setattr(intake, "MOST_ENDED", 2)
    run = JobRun([(1, 1), (2, 1)], [{"id": "own", "to": [1, 1]}])
    for job in "abcd":
        run.submit(1, job, {"to": [1, 1]})
        run.finish()
    run.wait(30)
    assert list(run.jobs) == ["own", "c", "d"]


def test_a_swarm_that_was_saved_goes_on_with_its_load_and_its_clock(tmp_path):
    run = JobRun([(1, 1), (3, 3)])
    run.submit(2, "load", {"from": [1.3, 1], "to": [1.3, 3]})
    run.until(lambda: run.jobs["load"].progress == "carrying")
    for name, content in run.swarm.host.files().items():
        (tmp_path / name).write_bytes(content())
    again = JobRun([(1, 2.5), (3, 3)])
    again.swarm.host.restart(again.swarm.scenario, tmp_path)
    assert again.finish(8)["load"].done_at > run.swarm.time + 2
    assert again.workers("load") == [1]
    assert not again.was_done("load", [1.3, 1])


def test_jobs_are_done_under_a_leader_that_runs_another_controller():
    run = JobRun([(1, 1), (2, 2, {"controller": "goto", "lead": "prefer"})], [{"to": [1.5, 1]}])
    assert run.finish(20)["1"].robot == "r1"


@dataclass
class Broken(Kind):
    where: str

    def forecast(self, robot):
        return 1 / (self.where != "forecast")

    def step(self, robot):
        if self.where == "wordless":
            raise UnableError
        return {}[self.where]


class WithBrokenKind(Jobs):
    kinds: ClassVar = {"broken": Broken}


def test_an_error_in_a_users_kind_ends_its_job_and_stops_no_robot():
    jobs = [{"kind": "broken", "where": where} for where in ("forecast", "step", "wordless")]
    run = JobRun([(1, 1)], [*jobs, {"to": [2, 1]}], controller=f"{__name__}:WithBrokenKind")
    forecast, step, wordless, go = run.finish().values()
    assert "raised ZeroDivisionError" in forecast.reason
    assert "raised KeyError" in step.reason
    assert wordless.reason == "no robot is able to do it"
    assert go.state == "done"


def test_a_place_that_a_dead_robot_blocks_makes_its_job_impossible_in_the_end():
    run = JobRun(
        [(1, 1), (2, 1)], [{"to": [2, 1]}], faults=[{"at": 0, "do": "kill", "robots": "r2"}]
    )
    assert run.finish(200)["1"].reason == "the way to x 2, y 1 is blocked"


def test_the_example_of_a_users_own_kind():
    swarm = Swarm(load(SHARE / "examples/jobs/photo.yaml"))
    swarm.run()
    short, long = swarm.result().jobs
    assert (short.robot, long.robot) == ("r1", "r2")
    assert long.done_at - short.done_at == pytest.approx(7, abs=1.5)
