import json
import random
import threading
from dataclasses import replace

import pytest

from swarm_spi.arena.arena import Arena
from swarm_spi.common.errors import SwarmError
from swarm_spi.control import Controller
from swarm_spi.control.stepping import Action
from swarm_spi.core import results
from swarm_spi.core.host import Host
from swarm_spi.core.status import Snapshot, Status
from swarm_spi.fleet import trials
from swarm_spi.fleet.event_log import FILES, EventLog
from swarm_spi.fleet.orders import ARENA_ID, PolicyUpload, Report
from swarm_spi.fleet.scorer import Scorer
from swarm_spi.fleet.trial_manager import TrialManager
from swarm_spi.fleet.writer import Writer
from swarm_spi.geometry import Pose
from swarm_spi.learning import storage
from swarm_spi.scenario import load


@pytest.fixture
def scenario(tmp_path):
    return load("lab", [f"floor.folder={tmp_path}", "steps=3"])


class Robot:
    def __init__(self, scenario, name="lite1"):
        self._spec, self.writer = scenario.robot(name), Writer()
        self._host = Host(scenario, [self._spec], random.Random(0))
        self.manager = TrialManager(scenario, name, self._host, self.writer)

    def settle(self):
        self.writer.flush()
        self.manager.poll()

    def enter(self, trial):
        self.manager.enter(trial)
        self.settle()

    def receive(self, upload):
        self.manager.receive(upload)
        self.settle()

    @property
    def learned(self):
        return self._host.robots[self._spec.id].controller.learner.state()

    def learn(self):
        for step in range(60):
            self._host.robots[self._spec.id].controller.learner.step(
                (step % 4,) * 8, float(step % 4 == 0)
            )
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
    robot.enter(replace(robot.manager.trial, name=name))
    assert "cannot name a trial" in robot.manager.refusal


def test_a_new_trial_is_fresh_and_an_old_one_is_as_it_was_left(scenario):
    robot, (one, two) = Robot(scenario), (trials.choose(scenario, name=n) for n in ("one", "two"))
    robot.enter(one)
    fresh, learned = robot.learned, robot.learn()
    robot.enter(two)
    assert robot.learned == fresh != learned
    assert trials.tag(one) != trials.tag(two)
    robot.enter(one)
    assert robot.learned == learned
    rebooted = Robot(scenario)
    assert (rebooted.manager.trial, rebooted.learned) == (one, learned)


def test_a_name_cannot_be_used_again_for_another_experiment(scenario):
    robot, one = Robot(scenario), trials.choose(scenario, name="one")
    robot.enter(one)
    for change, words in ("seed", "seed 0"), ("scenario", "scenario"), ("lessons", "--load"):
        robot.enter(replace(one, **{change: 3}))
        assert words in robot.manager.refusal
        assert robot.manager.trial == one
    assert Robot(replace(scenario, steps=4)).manager.trial.name.startswith("unnamed-")


def test_a_trial_from_load_waits_for_its_own_upload(scenario):
    teacher = Robot(scenario, "lite2")
    learned = teacher.learn()
    teacher.manager.save()
    teacher.settle()
    upload = trials.uploads_from(teacher.manager.store.folder(teacher.manager.trial), scenario)[
        "lite1"
    ]
    robot, trial = Robot(scenario), trials.choose(scenario, name="a", lessons=upload.checksum)
    robot.enter(trial)
    for wrong, words in (
        (PolicyUpload(1, upload.content), "--load"),
        (replace(upload, content=b"?!"), "damaged"),
    ):
        robot.receive(wrong)
        assert words in robot.manager.refusal
    robot.receive(upload)
    assert (robot.manager.trial, robot.manager.refusal, robot.learned) == (trial, "", learned)


def test_an_upload_of_any_size_arrives_in_parts_however_they_are_repeated(scenario, monkeypatch):
    teacher = Robot(scenario, "lite2")
    learned = teacher.learn()
    teacher.manager.save()
    teacher.settle()
    folder = teacher.manager.store.folder(teacher.manager.trial)
    whole = trials.uploads_from(folder, scenario)["lite1"]
    monkeypatch.setattr(trials, "PART_BYTES", len(whole.content) // 5)
    robot, trial = Robot(scenario), trials.choose(scenario, name="a", lessons=whole.checksum)
    robot.enter(trial)
    robot.receive(trials.part_of(whole, trials.PART_BYTES))  # as after a reboot
    while robot.manager.uploaded < len(whole.content):
        assert robot.manager.trial != trial
        for part in [trials.part_of(whole, robot.manager.uploaded)] * 2:
            robot.receive(part)
    assert (robot.manager.trial, robot.learned) == (trial, learned)


def test_a_damaged_file_is_named_and_left_alone(scenario):
    manager = Robot(scenario).manager
    file = manager.store.folder(manager.trial) / "lite1.json"
    file.write_text("{")
    manager = (robot := Robot(scenario)).manager
    manager.save()
    robot.settle()
    assert (f"{file}: is damaged" in manager.refusal, file.read_text()) == (True, "{")
    robot.enter(trials.choose(scenario, name="next"))
    assert (manager.refusal, manager.trial.name) == ("", "next")


def test_what_cannot_be_saved_is_not_thrown_away(scenario):
    robot = Robot(scenario)
    learned = robot.learn()
    (robot.manager.store.folder(robot.manager.trial) / "lite1.json").mkdir()
    robot.enter(trials.choose(scenario, name="next"))
    assert "would lose what it has learned" in robot.manager.refusal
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
    record = results.read(scorer.store.folder(one))
    assert (record.body, record.seed, record.steps) == ("real", 4, 3)


def test_a_trial_waits_for_its_own_robots_and_not_for_one_left_on_from_another_scenario(scenario):
    scorer = Scorer(scenario)
    first, second, *_ = (Status(spec.id, spec.name, Pose(0, 0)) for spec in scenario.roster)
    spare = replace(first, id=999, name="spare")
    for _ in range(scenario.steps):
        scorer.arena.act(0, 1)
    scorer.snapshot = Snapshot(0.0, None, (first, second, spare))
    assert not scorer.is_finished
    scorer.snapshot = Snapshot(0.0, None, (first, spare))
    assert scorer.is_finished


def test_the_log_is_bounded_and_keeps_the_newest(tmp_path):
    log = EventLog(tmp_path / "tb1.log", Writer(), file_size=1000)
    for number in range(500):
        log.write("stopped", to=f"100%s\n{number}", bits=b"\xff")
    log.close()
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 1000 * FILES
    last = json.loads((tmp_path / "tb1.log").read_text().splitlines()[-1])
    assert (last["event"], last["to"], last["bits"]) == ("stopped", "100%s\n499", "ff")


def test_a_trial_of_another_scenario_is_refused_by_robot_and_arena(scenario):
    other = trials.choose(replace(scenario, steps=4), name="one")
    robot = Robot(scenario)
    robot.enter(other)
    assert ("scenario differs" in robot.manager.refusal, robot.manager.trial == other) == (
        True,
        False,
    )
    with pytest.raises(SwarmError, match="scenario differs"):
        Scorer(scenario).enter(other)


def test_nothing_waits_for_a_disk_that_hangs_and_all_is_saved_when_it_is_back(scenario):
    robot, scorer, back = Robot(scenario), Scorer(scenario), threading.Event()
    manager, first = robot.manager, robot.manager.trial
    log = EventLog(path := manager.store.home / "lite1.log", robot.writer)
    hangs = [writer.call(lambda: back.wait(20)) for writer in (robot.writer, scorer.writer)]
    manager.save()
    learned = robot.learn()
    log.write("order")
    manager.enter(trials.choose(scenario, name="next"))
    manager.poll()
    scorer.arena.act(0, 1)
    scorer.save()
    assert not any(hang.done() for hang in hangs)
    assert (manager.is_changing, path.exists(), scorer.is_saved) == (True, False, False)
    back.set()
    robot.settle()
    scorer.writer.flush()
    log.close()
    assert (manager.trial.name, "order" in path.read_text()) == ("next", True)
    assert storage.read(manager.store.folder(first) / "lite1.json").state["learner"] == learned
    assert results.read(scorer.store.folder(scorer.trial)).steps == 1


def test_a_log_on_a_full_disk_is_reported_until_there_is_room(tmp_path):
    (path := tmp_path / "tb1.log").symlink_to("/dev/full")
    log = EventLog(path, writer := Writer())
    log.write("boot")
    writer.flush()
    assert writer.errors == [f"{path}: cannot log: No space left on device"]
    path.unlink()
    log.write("order")
    log.close()
    assert (writer.errors, "order" in path.read_text()) == ([], True)


@pytest.mark.parametrize("task", ["foraging", "pills", "team"])
def test_a_restarted_arena_has_the_world_that_it_left(tmp_path, task):
    scenario = load(task, [f"floor.folder={tmp_path}"])
    scorer, rng = Scorer(scenario), random.Random(0)
    for _ in range(2):
        for _ in range(600):
            robot = rng.choice(scenario.roster).id
            [now] = scorer.answer([Action(robot, 0, 0, 0, None)])
            action = Action(robot, now.run, now.step, rng.choice([0, 0, 1, 2]), None)
            scorer.answer([replace(action, blocked=rng.random() < 0.1)])
        scorer.save_and_wait()
        left, scorer = scorer.arena.state(False), Scorer(scenario)
        assert scorer.arena.state(False) == left != Arena(scenario).state(False)


class Unsavable(Controller):
    def step(self, robot):
        return None

    def save_state(self):
        return {}["gone"]


def test_a_controller_that_cannot_be_saved_is_told_of_and_does_not_end_its_robot(tmp_path):
    scenario = load("lab", [f"floor.folder={tmp_path}", f"controller={__name__}:Unsavable"])
    robot = Robot(scenario)
    robot.manager.save()
    robot.enter(trials.choose(scenario, name="next"))
    [error] = robot.writer.errors
    assert error.endswith("raised KeyError: 'gone'") and error in robot.manager.refusal
