from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageColor, ImageSequence
from support.command import invoke

from swarm_spi.core.status import ArenaState, Snapshot, Status
from swarm_spi.geometry import Pose
from swarm_spi.geometry.frames import from_frame
from swarm_spi.maps import Map
from swarm_spi.pictures import canvas, gif, movie
from swarm_spi.pictures.picture import picture_of


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def frames(path):
    with Image.open(path) as film:
        return [frame.convert("RGB") for frame in ImageSequence.Iterator(film)]


def where(picture, colour):
    """The rows and the columns of the pixels of that colour."""
    return np.nonzero((np.asarray(picture) == ImageColor.getrgb(colour)).all(2))


def test_a_run_and_its_recording_make_movies_that_show_a_fault():
    Path("s.yaml").write_text("{robots: 3, steps: 4, faults: [{step: 2, do: kill, robots: r2}]}")
    Path("run.gif").write_text("earlier")
    invoke("run s.yaml --set task=empty --movie run.gif --record run.mcap")
    invoke("inspect run.mcap --movie replay.gif")
    assert Path("earlier-1/run.gif").read_text() == "earlier"
    first, *others, last = frames("run.gif")
    assert len(others) == 18 and len(frames("replay.gif")) == 4
    assert len(where(last, canvas.FAULT)[0]) > len(where(first, canvas.FAULT)[0]) + 20


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("run foraging --movie a.mp4", "end the name with .gif"),
        ("run foraging --movie a.gif --trace a.gif", "--trace and --movie need a file each"),
        ("run production --movie a.gif", "stations have no robots"),
        ("inspect --movie a.gif", "--movie needs a recording"),
        ("inspect a.gif --movie a.gif", "is the recording itself"),
    ],
)
def test_what_can_make_no_movie_is_refused_at_once(line, problem):
    assert problem in invoke(line, 1).stderr and not list(Path().iterdir())


def test_a_long_run_keeps_evenly_spaced_frames_and_its_end(monkeypatch):
    monkeypatch.setattr(movie, "MOST_FRAMES", 20)
    film = movie.Movie(Path("long.gif"))
    for second in range(1000):
        film.add(Snapshot(second, None, (Status(1, "$x$\n", Pose(second / 100, 0)),)))
    film.save()
    # The legend's arrow lies in the lowest rows.
    xs = [where(f.crop((0, 0, f.width, 250)), canvas.ROBOT)[1].mean() for f in frames("long.gif")]
    *gaps, final = np.diff(xs)
    assert len(xs) == 11 and np.ptp(gaps) < 2 < final


def test_a_gif_holds_its_frames_exactly():
    colours = np.array([ImageColor.getrgb(c) for c in (canvas.PAPER, canvas.ROBOT, canvas.WALL)])
    noise = np.random.default_rng(0).integers(3, size=(4, 30, 40))
    given = [Image.fromarray(colours[each].astype(np.uint8)) for each in noise]
    Path("a.gif").write_bytes(b"".join(gif.encoded((each, 100) for each in given)))
    assert [each.tobytes() for each in frames("a.gif")] == [each.tobytes() for each in given]


@pytest.mark.parametrize("yaw", [0, 0.6, -2])
def test_a_robot_in_a_wall_of_a_turned_map_is_drawn_over_that_wall(yaw):
    floor = replace(Map.of_rows(["......", "....?.", "......"], 1), origin=Pose(3, -2, yaw))
    arena = ArenaState("s", 0, 1, False, 1, 0, 0, 0, (), (), (), (), (), map=floor)
    at = complex(from_frame(floor.origin, np.asarray(4.5 + 1.5j)))
    picture = picture_of(Snapshot(0, arena, (Status(1, "r", Pose(at.real, at.imag)),)))
    picture = picture.crop((0, 0, picture.width, picture.height - 55))
    robot, cell = (np.median(where(picture, c), 1) for c in (canvas.ROBOT, canvas.UNKNOWN))
    assert np.abs(robot - cell).max() < 4
    assert len(where(picture, canvas.WALL)[0]) > 5000  # Beyond the map's edge is wall.
