import pytest
from support.inspector import Given
from support.jobs import JobRun

from swarm_spi.cli import status_output
from swarm_spi.core.listings import TableRequest, answer
from swarm_spi.inspector.frame import Frame
from swarm_spi.inspector.map_actions import actions_at
from swarm_spi.inspector.qt.inspector import Inspector

pytestmark = pytest.mark.qt


def frame_of(run):
    request = TableRequest(1)
    return Frame.of(run.swarm.snapshot(), {request: answer(request, run.swarm.host.robots[1])})


def test_a_click_adds_a_job_and_the_inspector_and_status_list_it(qtbot, capsys):
    run = JobRun([(1, 1), (1, 3)], [{"id": "wall", "to": [9, 1]}])
    run.wait(1)
    [(_, key, value)] = actions_at(frame_of(run), 5.4, 3.0)
    run.table(1)[key] = value
    run.wait(9)
    qtbot.addWidget(inspector := Inspector(Given(frame := frame_of(run))))
    inspector.poll()
    inspector.shut_down()
    clicked, wall = (row.cells for row in inspector.views.details.jobs.rows)
    assert clicked[:3] == (key[1], "under way", "r2")
    assert float(clicked[3].removesuffix(" s")) == pytest.approx(14, abs=2)
    assert wall[1].startswith("impossible: x 9, y 1 is not on the floor")
    status_output.show("/swarm/sim/swarm", frame, {}, as_json=False)
    printed = capsys.readouterr().out.splitlines()
    assert f"{key[1]} r2 {clicked[3]} under way" in [" ".join(line.split()) for line in printed]
    assert "job robot time left state" in [" ".join(line.split()) for line in printed]
    assert max(map(len, printed[1:])) <= 80
