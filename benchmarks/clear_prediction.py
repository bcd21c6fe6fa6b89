"""Item-based CF in the clear: fit on 80% of MovieLens, and predict the rest."""

from pathlib import Path

import numpy as np

from benchmarks.harness import agree, in_turn, peer, public, ratio, set_up
from benchmarks.movielens import SCALE
from protocols.recommendation.evaluation import hold_out
from protocols.recommendation.formula import predict
from protocols.recommendation.ratings import Scale
from scenarios.data import read_ratings
from sim import Stream


def main() -> None:
    if not (surprise := peer("surprise")):
        return
    import pandas

    ratings = read_ratings(public("movielens/ratings.csv"), Path(), Scale(**SCALE)).data
    train, test = hold_out(ratings, 0.2, Stream.from_seed(1))
    pairs = test.pairs()
    frame = pandas.DataFrame(train.pairs()).assign(rating=train.steps / 2 + 0.5)
    reader = surprise.Reader(rating_scale=(0.5, 5))
    trainset = surprise.Dataset.load_from_df(frame, reader).build_full_trainset()

    def ours() -> np.ndarray:
        return predict(train, [ratings.items], pairs, 0.1).ratings

    def theirs() -> np.ndarray:
        options = {"name": "pearson", "user_based": False}
        model = surprise.KNNWithMeans(sim_options=options, verbose=False).fit(trainset)
        return np.array([model.predict(*pair).est for pair in pairs])

    set_up("compiled code", ours)
    timed = in_turn({"ours": ours, "surprise": theirs}, rounds=3)
    errors = [np.abs(each.answer - (test.steps / 2 + 0.5)).mean() for each in timed.values()]
    # The two weigh neighbours differently, so it is their errors that should be alike.
    agree("mean absolute error", abs(errors[0] - errors[1]) < 0.05)
    work = "K = 1 (MAE {:.3f} against {:.3f})".format(*errors)
    ratio(work, timed["ours"].seconds, "Surprise KNNWithMeans", timed["surprise"].seconds, 4)
