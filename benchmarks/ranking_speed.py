"""Time fit plus top-N evaluation beside LensKit's and irspack's own, with the same models, on one thread.

    python benchmarks/ranking_speed.py lastfm-hetrec-2k pinterest

CaMeLS computes all its ranking metrics at every cutoff; each library computes those of them that it has.
"""

import argparse
import contextlib
import io
import os
import time
from functools import partial
from pathlib import Path

from camels.evaluation.worker import THREAD_VARIABLES

os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))  # before any numerical library loads

import irspack
import pandas as pd
from lenskit import batch
from lenskit.als import ImplicitMFScorer
from lenskit.data import ItemListCollection
from lenskit.flexmf import FlexMFImplicitScorer
from lenskit.metrics import RunAnalysis, ranking
from lenskit.pipeline import topn_pipeline
from lenskit.training import TrainingOptions

from camels.protocol.dataset import load
from camels.protocol.fold import Fold
from camels.protocol.ranking_metrics import CUTOFFS
from camels.protocol.splits import make_fold
from camels.protocol.tasks import TASKS
from camels.recommenders.adapters import lenskit_data
from camels.recommenders.algorithm import Training
from camels.recommenders.fitting import fit
from camels.recommenders.portfolio import ALGORITHMS


def with_camels(name: str, fold: Fold) -> float:
    task = TASKS["ranking"]
    lists = task.judge(fit(ALGORITHMS[name], fold.train, base="ranking"), fold)
    return {metric.name: metric.compute(lists) for metric in task.metrics()}["ndcg@10"]


def with_irspack(recommender: type, fixed: dict, name: str, fold: Fold) -> float:
    with contextlib.redirect_stdout(io.StringIO()):
        model = recommender(fold.train.matrix(), **ALGORITHMS[name].settings, **fixed).learn()
    return irspack.Evaluator(fold.test.matrix(), n_threads=1).get_scores(model, list(CUTOFFS))["ndcg@10"]


def implicit_mf(rows: int, **settings) -> ImplicitMFScorer:
    return ImplicitMFScorer(user_embeddings="prefer", **settings)


def bpr(rows: int, batches: int, **settings) -> FlexMFImplicitScorer:
    return FlexMFImplicitScorer(preset="bpr", batch_size=-(-rows // batches), **settings)


def with_lenskit(scorer, name: str, fold: Fold) -> float:
    pipeline = topn_pipeline(scorer(len(fold.train), **ALGORITHMS[name].settings))
    options = TrainingOptions(rng=0, device="cpu", environment={"LK_TORCH_COMPILE": "0"})
    pipeline.train(lenskit_data.dataset(Training(fold.train)), options)
    test = pd.DataFrame({"user_id": fold.test.users, "item_id": fold.test.items})
    test = ItemListCollection.from_df(test, "user_id")
    lists = batch.recommend(pipeline, list(test.keys()), max(CUTOFFS), n_jobs=1)
    analysis = RunAnalysis()
    for k in CUTOFFS:
        analysis.add_metric(ranking.NDCG(k, weight=ranking.LogRankWeight(offset=1)))
        analysis.add_metric(ranking.ListGini(k, items=fold.train.n_items))
        for metric in (ranking.Precision, ranking.Recall, ranking.AveragePrecision, ranking.RecipRank, ranking.Hit):
            analysis.add_metric(metric(k))
    return analysis.measure(lists, test).list_metrics()["NDCG@10"].mean()


BASELINES = {
    "lenskit.ImplicitMF": partial(with_lenskit, implicit_mf),
    "lenskit.BPR": partial(with_lenskit, bpr),
    "irspack.TopPop": partial(with_irspack, irspack.TopPopRecommender, {}),
    "irspack.ItemKNN": partial(with_irspack, irspack.AsymmetricCosineKNNRecommender, {}),
    "irspack.UserKNN": partial(with_irspack, irspack.AsymmetricCosineUserKNNRecommender, {}),
    "irspack.EASE": partial(with_irspack, irspack.EDLAERecommender, {}),
    "irspack.iALS": partial(with_irspack, irspack.IALSRecommender, {"random_seed": 0}),
    "irspack.PureSVD": partial(with_irspack, irspack.TruncatedSVDRecommender, {}),
}


def without_cold_items(fold: Fold) -> Fold:
    """The libraries would list items that have no training rows, so these are left out for everyone."""
    train, users, items = fold.train.compact()
    test = fold.test.matrix()[users][:, items].tocoo()
    return Fold(train, type(train)(test.row, test.col, test.data, *test.shape), fold.scale)


def timed(evaluate, name: str, fold: Fold) -> tuple[float, float]:
    start = time.process_time()
    ndcg = evaluate(name, fold)
    return time.process_time() - start, ndcg


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", help="names of corpus sets")
    parser.add_argument("--shared", type=Path, default="../shared", help="the folder that holds corpus/")
    parser.add_argument("--algorithms", nargs="+", choices=BASELINES, default=list(BASELINES))
    parser.add_argument("--repeats", type=int, default=2, help="the best counts, which leaves out first-use imports")
    arguments = parser.parse_args()
    for corpus_set in arguments.sets:
        dataset = load(arguments.shared / "corpus" / f"{corpus_set}.parquet", {"task": "ranking"})
        fold = without_cold_items(make_fold(dataset.ordered.data, dataset.protocol, 0))
        print(f"\n{corpus_set:<28}{'CaMeLS s':>10}{'library s':>11}{'speed-up':>10}   nDCG@10 of each")
        for name in arguments.algorithms:
            (ours, our_ndcg), (theirs, their_ndcg) = (
                min(timed(evaluate, name, fold) for _ in range(arguments.repeats))
                for evaluate in (with_camels, BASELINES[name])
            )
            print(f"{name:<28}{ours:>10.2f}{theirs:>11.2f}{theirs / ours:>9.1f}x   {our_ndcg:.4f} {their_ndcg:.4f}")


if __name__ == "__main__":
    main()
