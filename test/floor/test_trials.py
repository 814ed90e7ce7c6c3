import json
import random
from dataclasses import replace

import pytest

from swarm_spi import results
from swarm_spi.errors import SwarmError
from swarm_spi.floor import trials
from swarm_spi.floor.career import Career
from swarm_spi.floor.logbook import FILES, Logbook
from swarm_spi.floor.orders import ARENA_ID, Lesson, Report
from swarm_spi.floor.scorer import Scorer
from swarm_spi.scenario import load
from swarm_spi.sim.host import Host


@pytest.fixture
def scenario(tmp_path):
    return load("lab", [f"floor.folder={tmp_path}", "steps=3"])


class Robot:
    def __init__(self, scenario, name="lite1"):
        self._spec = scenario.robot(name)
        self._host = Host(scenario, [self._spec], random.Random(0))
        self.career = Career(scenario, name, self._host)

    @property
    def learned(self):
        return self._host.robots[self._spec.id].learner.state()

    def learn(self):
        for step in range(60):
            self._host.robots[self._spec.id].step((step % 4,) * 8, float(step % 4 == 0))
        return self.learned


def test_a_start_goes_on_with_the_running_trial_unless_something_differs(scenario):
    running = trials.choose(scenario, name="one", seed=5, lessons=9)
    for asked in {}, {"name": "one"}, {"seed": 5}, {"lessons": 9}:
        assert trials.choose(scenario, running, **asked) == running
    others = [trials.choose(scenario, running, **a) for a in ({"seed": 6}, {"lessons": 8})]
    others.append(trials.choose(replace(scenario, steps=4), running))
    assert len({trial.name for trial in [running, *others]}) == 4
    assert trials.choose(scenario, running, "two").lessons == 0


def test_the_arena_settles_which_trial_is_running(scenario):
    one, two = (trials.choose(scenario, name=name) for name in ("one", "two"))
    reports = [Report(n, "", n, "", (), trial=trial) for n, trial in [(1, one), (2, two)]]
    with pytest.raises(SwarmError, match=r"different trials \(one, two\)"):
        trials.current(reports)
    assert trials.current(reports, "one") == one
    assert trials.current([*reports, Report(ARENA_ID, "", 3, "", (), trial=two)]) == two


@pytest.mark.parametrize("name", ["", "..", "../x", "a/b", "a b", "-x", "x" * 65, "x\n"])
def test_a_trials_name_cannot_lead_out_of_its_folder(scenario, name):
    robot = Robot(scenario)
    robot.career.enter(replace(robot.career.trial, name=name))
    assert "cannot name a trial" in robot.career.refusal


def test_a_new_trial_is_fresh_and_an_old_one_is_as_it_was_left(scenario):
    robot, (one, two) = Robot(scenario), (trials.choose(scenario, name=n) for n in ("one", "two"))
    robot.career.enter(one)
    fresh, learned = robot.learned, robot.learn()
    robot.career.enter(two)
    assert robot.learned == fresh != learned
    assert trials.tag(one) != trials.tag(two)
    robot.career.enter(one)
    assert robot.learned == learned
    rebooted = Robot(scenario)
    assert (rebooted.career.trial, rebooted.learned) == (one, learned)


def test_a_name_cannot_be_used_again_for_another_experiment(scenario):
    robot, one = Robot(scenario), trials.choose(scenario, name="one")
    robot.career.enter(one)
    for change, words in ("seed", "seed 0"), ("scenario", "scenario"), ("lessons", "--load"):
        robot.career.enter(replace(one, **{change: 3}))
        assert words in robot.career.refusal
        assert robot.career.trial == one
    assert Robot(replace(scenario, steps=4)).career.trial.name.startswith("unnamed-")


def test_a_trial_from_load_waits_for_its_own_lesson(scenario):
    teacher = Robot(scenario, "lite2")
    learned = teacher.learn()
    teacher.career.save()
    lesson = trials.lessons_in(teacher.career.archive.folder(teacher.career.trial), scenario)[
        "lite1"
    ]
    robot, trial = Robot(scenario), trials.choose(scenario, name="a", lessons=lesson.checksum)
    robot.career.enter(trial)
    for wrong, words in (
        (Lesson(1, lesson.content), "--load"),
        (replace(lesson, content=b"?!"), "damaged"),
    ):
        robot.career.receive(wrong)
        assert words in robot.career.refusal
    robot.career.receive(lesson)
    assert (robot.career.trial, robot.career.refusal, robot.learned) == (trial, "", learned)


def test_a_damaged_file_is_named_and_left_alone(scenario):
    career = Robot(scenario).career
    file = career.archive.folder(career.trial) / "lite1.json"
    file.write_text("{")
    career = Robot(scenario).career
    career.save()
    assert (f"{file}: is damaged" in career.refusal, file.read_text()) == (True, "{")
    career.enter(trials.choose(scenario, name="next"))
    assert (career.refusal, career.trial.name) == ("", "next")


def test_what_cannot_be_saved_is_not_thrown_away(scenario):
    robot = Robot(scenario)
    learned = robot.learn()
    (robot.career.archive.folder(robot.career.trial) / "lite1.json").mkdir()
    robot.career.enter(trials.choose(scenario, name="next"))
    assert "would lose what it has learned" in robot.career.refusal
    assert robot.learned == learned


def test_the_arena_keeps_each_trials_record_across_a_restart(scenario):
    scorer, one = Scorer(scenario), trials.choose(scenario, name="one", seed=4)
    scorer.enter(one)
    items = scorer.arena.state(False).items
    for _ in range(3):
        scorer.arena.act(0, 1)
    scorer.enter(trials.choose(scenario, name="two"))
    assert (max(scorer.arena.steps), scorer.is_finished) == (0, False)
    assert scorer.arena.state(False).items != items
    scorer = Scorer(scenario)
    assert scorer.trial.name == "two"
    scorer.enter(one)
    assert (scorer.arena.steps[:2], scorer.is_finished) == ([3, 0], True)
    record = results.read(scorer.archive.folder(one))
    assert (record.body, record.seed, record.steps) == ("real", 4, 3)


def test_the_log_is_bounded_and_keeps_the_newest(tmp_path):
    log = Logbook(tmp_path / "tb1.log", file_size=1000)
    for number in range(500):
        log.write("stopped", to=f"100%s\n{number}", bits=b"\xff")
    log.close()
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 1000 * FILES
    last = json.loads((tmp_path / "tb1.log").read_text().splitlines()[-1])
    assert (last["event"], last["to"], last["bits"]) == ("stopped", "100%s\n499", "ff")
