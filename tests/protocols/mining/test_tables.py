from protocols.mining.baskets import Baskets
from protocols.mining.schemes import improved, robfrugal, substitution
from protocols.mining.tables import padding_tables
from sim.randomness import Stream
from tests.protocols.mining.reference import PAPER, PAPER_WEIGHTS


def tables_of(lists, scheme, **options):
    baskets = Baskets.from_names(lists)
    return padding_tables(baskets, scheme(baskets, Stream.from_seed(1), **options))


def test_the_papers_example_replays():
    weighted, noise, fakes, matrix = tables_of(PAPER, improved, threshold=4, weights=PAPER_WEIGHTS)
    assert [row[3] for row in weighted.rows] == [7, 6, 4, 3, 3, 2]
    assert noise.rows == [
        [1, "Soda", 7, 0, 6],
        [1, "Nuts", 6, 1, 5],
        [1, "Milk", 4, 3, 6],
        [2, "Cake", 3, 0, 2],
        [2, "Egg", 3, 0, 1],
        [2, "Dates", 2, 1, 2],
    ]
    assert fakes.rows in (
        [["Dates", 1], ["Milk", 2], ["Milk, Nuts", 1]],
        [["Dates, Milk", 1], ["Milk", 2], ["Nuts", 1]],
    )
    assert matrix.columns == ["Item", "Dates", "Milk", "Nuts"]
    assert matrix.rows[1] in (["Milk", 0, 3, 1], ["Milk", 1, 3, 0])


def test_there_are_no_tables_without_padding_or_for_many_items():
    assert tables_of(PAPER, substitution) == []
    assert tables_of([[str(item)] for item in range(31)], robfrugal) == []
