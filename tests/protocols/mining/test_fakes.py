import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from protocols.mining.baskets import Rows
from protocols.mining.fakes import block_length, nested_fakes, noise_blocks, sampled_fakes
from sim.randomness import Stream

noises = st.lists(st.integers(0, 4) | st.integers(0, 200), min_size=1, max_size=30).map(np.array)


def test_a_block_gives_a_chain_of_ever_shorter_fakes():
    noise = np.array([1, 0, 4, 2, 3])
    fakes = nested_fakes(noise_blocks(noise, 3, Stream.from_seed(1)), noise)
    assert fakes.to_lists() == [[2, 3, 4], [2, 3, 4], [2, 4], [2], [0]]


def test_blocks_have_the_rounded_mean_length_but_at_most_eight():
    shapes = [[[0, 1], [0, 1, 2]], [range(37)], [[0], [], []]]
    assert [block_length(Rows.from_lists(rows)) for rows in shapes] == [3, 8, 1]


@given(noises, st.lists(st.integers(0, 9), min_size=1, max_size=40).map(np.array))
def test_sampled_fakes_add_exactly_the_noise(noise, histogram):
    fakes = sampled_fakes(noise, histogram, np.random.default_rng(1))
    assert fakes.supports(len(noise)).tolist() == noise.tolist()
    assert fakes.lengths.all()


def test_sampled_fakes_have_the_real_lengths_and_seldom_repeat():
    random, histogram = np.random.default_rng(1), np.array([0, 0, 0, 3, 0, 0, 0, 0, 1])
    fakes = sampled_fakes(random.integers(0, 150, 200), histogram, random)
    shares = np.bincount(fakes.lengths)[:9] / len(fakes)
    assert np.abs(shares - histogram / 4).max() < 0.08
    assert len(set(map(tuple, fakes.to_lists()))) > 0.98 * len(fakes)
