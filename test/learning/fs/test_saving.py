import copy

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.learners import FIELD, Run, learner_for, trained

STATE = trained(steps=600).state()
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 200) | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)


def test_a_loaded_robot_is_skilled_from_its_first_step():
    learners = [learner_for(FIELD, seed=seed) for seed in range(10)]
    for learner in learners:
        learner.restore(STATE)
    assert Run(robots=10, seed=1).play([learner.step for learner in learners], 100) > 21


def rule_with(**changes):
    return {**STATE, "rules": [{**STATE["rules"][0], **changes}, *STATE["rules"][1:]]}


@pytest.mark.parametrize(
    ("state", "message"),
    [
        ({}, "memory"),
        ({**STATE, "memory": 2}, "learned with memory 2, not 1"),
        ({**STATE, "records": STATE["records"][4:]}, "malformed"),
        ({**STATE, "records": "?"}, "base64"),
        (rule_with(actions=[3]), "malformed"),
        (rule_with(conditions=[10**9]), "malformed"),
        (rule_with(hits=10**6), "malformed"),
        (rule_with(subgoals=[0]), "hierarchy"),
        ({**STATE, "rules": STATE["rules"][:1]}, "hierarchy"),
    ],
)
def test_a_damaged_state_is_refused_and_changes_nothing(state, message):
    learner = trained(steps=50)
    before = learner.state()
    with pytest.raises(ValueError, match=message):
        learner.restore(state)
    assert learner.state() == before


@given(st.sampled_from(range(len(STATE["rules"]))), st.sampled_from(list(STATE["rules"][0])), JSON)
def test_any_edit_of_a_rule_is_refused_or_runs(index, key, value):
    state, learner = copy.deepcopy(STATE), learner_for(FIELD)
    state["rules"][index][key] = value
    try:
        learner.restore(state)
    except ValueError:
        assert learner.rules() == []
    else:
        assert len(learner.rules()) == len(STATE["rules"])
        Run().play([learner.step], 20)
