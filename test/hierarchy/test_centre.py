import networkx as nx
import pytest
from support.network import LOSSLESS, LOSSY, Network, disc, grid, line, ring


def successive_leaders(network, ticks):
    leaders = []
    for _ in range(ticks):
        named = network.run(1).leaders()
        if len(named) == 1 and named != set(leaders[-1:]):
            leaders += named
    return leaders


@pytest.mark.parametrize("places", [line(15), grid(7, 7), grid(3, 10), disc(30, 0), disc(30, 1)])
def test_each_takeover_brings_the_leader_nearer_to_the_others(places):
    network = Network(places, shuffle=False)
    totals = {a: sum(far.values()) for a, far in nx.shortest_path_length(network.graph())}
    path = [totals[leader] for leader in successive_leaders(network, 300)]
    assert path == sorted(set(path), reverse=True)
    assert network.excess_distance() <= 0.15


def test_the_lead_moves_from_a_corner_on_a_bad_radio_too():
    assert Network(grid(5, 5), LOSSY, shuffle=False).run(800).excess_distance() <= 0.15


@pytest.mark.parametrize("radio", [LOSSLESS, LOSSY], ids=["lossless", "lossy"])
@pytest.mark.parametrize("places", [ring(9), ring(10), line(2), grid(2, 2)])
def test_equals_do_not_take_the_lead_from_each_other(places, radio):
    assert len(successive_leaders(Network(places, radio), 600)) == 1


@pytest.mark.parametrize("seed", range(4))
def test_a_link_limit_does_not_make_the_lead_oscillate(seed):
    network = Network(disc(20, seed), seed=seed, links=3).run(300)
    assert len(successive_leaders(network, 300)) == 1
