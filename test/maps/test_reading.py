import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from support.readers import damaged, one_line_at_worst

from swarm_spi.common.errors import SwarmError
from swarm_spi.geometry import Pose
from swarm_spi.maps import Map, read_map
from swarm_spi.scenario import load

GREYS = np.array([[0, 89, 90, 128], [204, 205, 206, 254]], np.uint8)
#: From the top row, with the thresholds that SLAM Toolbox saves.
TRINARY = [[100, 100, -1, -1], [-1, -1, 0, 0]]
ROOM = "type octile\nheight 2\nwidth 3\nmap\n.@T\n..G\n"


def saved(folder, picture=None, name="floor.pgm", **changes):
    (picture or Image.fromarray(GREYS)).save(folder / name)
    keys = {"image": name, "resolution": 0.05, "origin": [-1, 2, 0.5], "negate": 0}
    keys |= {"occupied_thresh": 0.65, "free_thresh": 0.196} | changes
    lines = [f"{key}: {value}\n" for key, value in keys.items() if value is not None]
    (path := folder / "floor.yaml").write_text("".join(lines))
    return path


def values(path):
    return read_map(path).occupancy[::-1].tolist()


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, TRINARY),
        ({"free_thresh": 0.25}, [[100, 100, -1, -1], [0, 0, 0, 0]]),
        ({"negate": "true"}, [[0, -1, -1, -1], [100, 100, 100, 100]]),
        ({"mode": "Scale"}, [[100, 100, 99, 67], [1, 0, 0, 0]]),
        ({"mode": "raw", "negate": 1}, [[0, 89, 90, -1], [-1, -1, -1, -1]]),
        ({"free_thresh": 0.5, "occupied_thresh": 0.1}, [[100, 100, 100, 0], [0, 0, 0, 0]]),
        ({"resolution": "'5e-2'", "negate": '"0"', "note": "of the lab"}, TRINARY),
    ],
)
def test_pixels_mean_what_they_do_to_nav2(tmp_path, changes, expected):
    assert values(saved(tmp_path, **changes)) == expected


@pytest.mark.parametrize(
    ("name", "mode"),
    [
        ("a.png", "L"),
        ("a.png", "RGB"),
        ("a.png", "P"),
        ("a.bmp", "RGB"),
        ("a.png", "I;16"),
        ("a.pgm", "I;16"),
    ],
)
def test_each_kind_of_image_gives_the_same_map(tmp_path, name, mode):
    wide = Image.fromarray(GREYS.astype(np.uint16) * 257)
    picture = wide if mode == "I;16" else Image.fromarray(GREYS).convert(mode)
    expected = Map(np.array(TRINARY)[::-1], 0.05, Pose(-1, 2, 0.5))
    assert read_map(saved(tmp_path, picture, name)) == expected


def test_a_pgm_of_text_with_comments_is_scaled_to_its_greatest_value(tmp_path):
    path = saved(tmp_path)
    (tmp_path / "floor.pgm").write_text("P2\n# Created by GIMP\n3 1\n15\n0 8 15\n")
    assert values(path) == [[100, -1, 0]]


def test_what_is_at_all_transparent_is_unknown_and_colours_count_by_luminance(tmp_path):
    pixels = [[(255, 255, 255, 255), (255, 255, 255, 254), (0, 0, 0, 0), (255, 255, 0, 255)]]
    picture = Image.fromarray(np.array(pixels, np.uint8))
    assert values(saved(tmp_path, picture, "a.png")) == [[0, -1, -1, 0]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_movingai_map_is_read_as_any_editor_saves_it(tmp_path, encoding):
    (tmp_path / "room.txt").write_bytes(ROOM.replace("\n", " \r\n").encode(encoding))
    assert read_map(tmp_path / "room.txt", 0.6) == Map.of_rows([".##", "..."], 0.6)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"resolution": None}, r"floor.yaml: resolution: is missing"),
        ({"resolution": 0}, r"floor.yaml:2: resolution: must be at least"),
        ({"origin": [0, 0]}, r"floor.yaml:3: origin: must be a list of 3"),
        ({"mode": "binary"}, "mode: must be trinary or scale or raw"),
        ({"image": "gone.pgm"}, "gone.pgm: No such file"),
        ({"image": "floor.yaml"}, "is not a PGM, PNG, BMP, JPEG"),
        ({"free_thresh": 25}, "floor.yaml:6: free_thresh: must be at most 1"),
        ({"free_thresh": -1}, "floor.pgm: has no free floor"),
    ],
)
def test_a_wrong_nav2_map_is_named_with_the_cause(tmp_path, changes, message):
    with pytest.raises(SwarmError, match=message):
        read_map(saved(tmp_path, **changes))


@pytest.mark.parametrize(
    ("size", "message"),
    [("6000 6000", "over the limit"), ("900000 900000", "over the limit"), ("9 9", "cut short")],
)
def test_an_images_size_is_judged_by_its_header(tmp_path, size, message):
    path = saved(tmp_path)
    (tmp_path / "floor.pgm").write_text(f"P5\n{size}\n255\nxx")
    with pytest.raises(SwarmError, match=message):
        read_map(path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ROOM.replace("height 2", "height 3"), "has 2 rows, but its header says 3"),
        (ROOM.replace("..G", ".."), "row 2 has 2 cells"),
        (ROOM.replace("G", "é"), "row 2 has 'é'"),
        (ROOM.replace("width 3", "width 99999999"), "over the limit"),
        (ROOM.replace("map\n", ""), "must begin with four lines"),
        ("", "is neither"),
    ],
)
def test_a_wrong_movingai_map_is_named_with_the_cause(tmp_path, text, message):
    (tmp_path / "room.map").write_text(text)
    with pytest.raises(SwarmError, match=f"room.map: .*{message}"):
        read_map(tmp_path / "room.map")


@pytest.mark.parametrize(
    ("written", "bounds"),
    [
        ("maps/room.map", (0, 0, 1.5, 1)),
        ("{file: maps/room.map, cell: 0.6}", (0, 0, 1.8, 1.2)),
        ("{rows: ['#..', '#..'], cell: 2}", (2, 0, 6, 4)),
        ("\n  rows: |\n    #..\n    #.. \n  cell: 2", (2, 0, 6, 4)),
        ("{size: [8, 6]}", (0, 0, 8, 6)),
    ],
)
def test_a_scenario_gives_its_map_in_any_form(tmp_path, written, bounds):
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps/room.map").write_text(ROOM)
    (tmp_path / "run.yaml").write_text(f"map: {written}")
    assert load(tmp_path / "run.yaml").floor_map.bounds == pytest.approx(bounds)


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("gone.yaml", "map: .*gone.yaml: No such file"),
        ("floor.JPG", "map: .*give the YAML that names it"),
        ("floor.pgm", "map: .*give the YAML that names it"),
        ("{size: [1, 1], rows: ['.']}", "map: needs exactly one of file, rows and size"),
        ("{rows: ['..', '.']}", "map.rows: row 2 has 1 cells"),
        ("\n  rows:\n  - ..\n  - #.", "map.rows.1: .*quotes"),
    ],
)
def test_a_scenarios_wrong_map_is_named_with_its_line(tmp_path, written, message):
    (tmp_path / "run.yaml").write_text(f"robots: 1\nmap: {written}")
    with pytest.raises(SwarmError, match=rf"run.yaml:\d: {message}"):
        load(tmp_path / "run.yaml")


@pytest.mark.parametrize("name", ["floor.yaml", "a.pgm", "a.png", "a.bmp", "a.tif", "room.map"])
@settings(max_examples=30)
@given(data=st.data())
def test_a_damaged_file_gives_a_map_or_one_line(tmp_path_factory, name, data):
    folder = tmp_path_factory.getbasetemp()
    path = saved(folder, name=name if name.startswith("a.") else "a.pgm")
    (folder / "room.map").write_text(ROOM)
    (folder / name).write_bytes(data.draw(damaged((folder / name).read_bytes())))
    with one_line_at_worst():
        assert read_map(folder / name if name == "room.map" else path).free.any()


def test_a_file_may_hold_just_the_rows(tmp_path):
    (file := tmp_path / "drawn.map").write_text("####\r\n#..#\r\n#.?#\r\n")
    assert read_map(file, 0.6) == Map.of_rows(["####", "#..#", "#.?#"], 0.6)
