import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.command import invoke
from support.readers import damaged, one_line_at_worst

from swarm_spi.common.errors import SettingError, SwarmError
from swarm_spi.jobs.files import JobFile, numbers_in
from swarm_spi.jobs.job import KINDS
from swarm_spi.scenario import parse
from swarm_spi.settings.schema import untyped

EXPECTED = [
    {"id": "007", "kind": "carry", "from": [1.5, 2.0], "to": [3.0, -4.0]},
    {"id": "new-2", "kind": "go", "to": [5.0, 6.0], "priority": 2, "after": ("007",)},
]
COMMAS = "id,from_x,from_y,to_x,to_y,priority,after\n007,1.5,2,3,-4,,\n,,,5,6,2,007\n"
YAML = "- {id: 007, from: [1.5, 2], to: [3, -4]}\n- {to: [5, 6], priority: 2, after: 007}\n"


def read(folder, name, content):
    (path := folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return JobFile(path, KINDS, "new-")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", COMMAS),
        ("a.CSV", (COMMAS.replace("\n", "\r\n") + ",,,,,,\r\n").encode("utf-8-sig")),
        ("a.csv", COMMAS.replace(",", "\t").encode("utf-16")),
        ("a.csv", "sep=;\n" + COMMAS.replace(",", ";").replace("1.5", "1,5")),
        ("a.csv", 'ID, From, To, Priority, After\n007, 1.5 2, "3, -4"\n\n, , 5 6, 2, 007'),
        ("a.yaml", YAML),
        ("a.yml", "jobs:\n" + YAML),
    ],
)
def test_files_as_people_save_them(tmp_path, name, content):
    assert [job.data for job in read(tmp_path, name, content).jobs] == EXPECTED


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.csv", "", "a.csv: holds no jobs"),
        ("a.csv", "1,2\n", "a.csv:1: the first row must name the columns"),
        ("a.csv", "x,y\n1,2\n\n3,\n", "a.csv:4: to_y is missing"),
        ("a.csv", "x,y\n1,2,3\n", "a.csv:2: column 3 has no name"),
        ("a.csv", "Orders\n\nx,y\n1,2\n", "delete any title above them"),
        ("a.csv", "to,x,y\n1 2,3,4\n", "a.csv:1: the columns to and to_x give the same place"),
        ("a.csv", 'x,y\n"1,200",3\n', "a.csv:2: to_x: 1,200 is ambiguous"),
        ("a.csv", "x;y;priority\n1,200;3;1.000\n", "a.csv:2: priority: 1.000 is ambiguous"),
        ("a.xlsx", "PK", "a.xlsx: is a workbook"),
        ("a.csv", "x,y\n1,nan\n", "a.csv:2: to_y: must be a number"),
        (
            "a.csv",
            "id,x,y,notes\na,1,2,hi\nTotal,1,2\n",
            "a.csv:3: 'Total' looks like",
        ),
        ("a.csv", "x,y,prio\n1,2,3\n", "a.csv:2: prio: unknown key; did you mean priority"),
        ("a.csv", "x,y\n" + "1,2\n" * 1001, "has 1,001 jobs; the limit is 1,000"),
        ("a.yaml", "- {to: [1, 2]}\n- {form: [1, 2], to: [1, 2]}", "a.yaml:2: form: unknown key"),
        ("a.yaml", "- {from: 3, to: [1, 2]}", "a.yaml:1: from: must be a list of 2"),
        ("a.yaml", "- {id: a, to: [1, 2]}\n- {id: a, to: [1, 2]}", ":2: id: a is also another"),
        ("a.yaml", "{id: a, to: [1, 2], after: a}", "jobs wait for each other: a after a"),
        ("a.yaml", "- {id: a/1, to: [1, 2]}", "id: must be"),
        ("a.yaml", "- {to: [1, 2], at: 3}", "at: is only for a scenario's own jobs"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, name, content, said):
    with pytest.raises(SwarmError) as refusal:
        read(tmp_path, name, content)
    assert said in str(refusal.value)


def test_an_accent_is_the_same_however_it_is_stored(tmp_path):
    jobs = read(tmp_path, "a.csv", "id,x,y,after\ncafe\u0301,1,2,\nb,1,2,caf\xe9\n")
    jobs.check_predecessors([])
    assert jobs.jobs[0].id == "caf\xe9"


@pytest.mark.parametrize(
    "text", ["1.5 2", "1.5,2", "(1.5, 2)", "1,5 2", "1,5;2", "1,5; 2", "1.5 , 2"]
)
def test_a_place_is_read_as_people_type_it(text):
    assert untyped(numbers_in(text)) == [1.5, 2]


@pytest.mark.parametrize(("name", "content"), [("a.csv", COMMAS), ("a.yaml", YAML)])
@settings(max_examples=30)
@given(data=st.data())
def test_a_damaged_file_gives_jobs_or_one_line(tmp_path_factory, name, content, data):
    with one_line_at_worst():
        assert read(tmp_path_factory.getbasetemp(), name, data.draw(damaged(content.encode()))).jobs


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"controller": "goto"}, "jobs: no robot would do them"),
        ({"hierarchy": False}, "hierarchy: must be on"),
        ({"jobs": [{"to": [1, 1], "after": "x"}]}, "jobs.0.after: no job has the id 'x'"),
        ({"jobs": [{"kind": "cary"}]}, "jobs.0.kind: .* did you mean carry"),
        ({"jobs": [{"to": [1, 1]}] * 1001}, "over the limit of 1,000 open jobs"),
    ],
)
def test_a_scenarios_jobs_are_checked(keys, said):
    with pytest.raises(SettingError, match=said):
        parse({"controller": "jobs", "jobs": [{"to": [1, 1]}]} | keys)


def test_send_checks_what_it_is_given_before_it_looks_for_a_swarm():
    assert "give X Y" in invoke("send warehouse", status=2).output
    assert "needs 'controller: jobs'" in invoke("send rooms 1 -2", status=1).output
    assert (
        "priority: must be at most" in invoke("send warehouse 1 2 --priority 9999", status=1).output
    )
