import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from support.inspector import MARKUP, frame

from swarm_spi.inspector.dot import to_dot


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_graphviz_draws_the_tree_with_every_text_as_it_is():
    shown = frame(
        {1: 0, 2: 1, 3: 1, 4: 0},
        silent={4: 12.0},
        name={1: MARKUP, 3: "back\\"},
        role={2: '"]; 9 [label="x'},
        subgoal={2: "two\nlines"},
        forecast={2: 0.25},
        neighbours={2: (1, 3)},
        quality={2: (0.5, 1.0)},
    )
    svg = subprocess.run(
        ["dot", "-Tsvg"], input=to_dot(shown).encode(), capture_output=True, check=True
    )
    drawing = ElementTree.fromstring(svg.stdout)
    drawn = {
        group.findtext("{*}title"): [text.text for text in group.iterfind("{*}text")]
        for group in drawing.iterfind("{*}g/{*}g")
    }
    assert drawn == {
        "1": [MARKUP, "leading"],
        "2": ["r2", '"]; 9 [label="x', "two\ufffdlines (forecast 25%)"],
        "3": ["back\\", "following"],
        "4": ["r4", "silent for 12 s"],
        "1->2": ["50%"],
        "1->3": ["100%"],
        "2->3": [],
    }
