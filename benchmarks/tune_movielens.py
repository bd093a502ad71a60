"""`camels tune` on MovieLens 100K beside default SVD++ and the untuned pick, all on the protocol's first test fold.

    python benchmarks/tune_movielens.py

The targets are an RMSE 3% below SVD++'s and 0.5% below the untuned pick's, as the mean of three seeds.
"""

from statistics import fmean

from tuning_runs import corpus_file, kept, parser_for, tuned

from camels.protocol.dataset import load
from camels.protocol.splits import make_fold
from camels.recommenders.fitting import fit
from camels.recommenders.portfolio import ALGORITHMS


def main() -> None:
    parser = parser_for(__doc__, "tune_movielens")
    parser.add_argument("--set", default="movielens-100k")
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()

    def default_svd_plus_plus() -> dict:
        dataset = load(corpus_file(arguments, arguments.set), {"task": "rating"})
        fold = make_fold(dataset.ordered.data, dataset.protocol, 0)
        fitted = fit(ALGORITHMS["surprise.SVDpp"], fold.train, "rating", dataset.protocol.seed)
        return {"test_score": dataset.task.judge(fitted, fold).rmse()}

    reference = kept(arguments, f"{arguments.set} surprise.SVDpp", default_svd_plus_plus)["test_score"]
    runs = [tuned(arguments, arguments.set, "rating", seed) for seed in range(arguments.seeds)]
    print("| seed | seconds | trials | tuned RMSE | untuned RMSE | result | untuned pick |\n" + "|---" * 7 + "|")
    for seed, run in enumerate(runs):
        members = " + ".join(member["algorithm"] for member in run["params"].get("members", [run]))
        cells = seed, run["seconds"], run["trials"], run["test_score"], run["untuned_score"], members
        print(f"| {' | '.join(map(str, cells))} | {run['untuned_algorithm']} |")
    if any(run[key] is None for run in runs for key in ("test_score", "untuned_score")):
        raise SystemExit("The budget ended before the test fold was scored; is the machine busy?")
    ours, untuned = (fmean(run[key] for run in runs) for key in ("test_score", "untuned_score"))
    print(f"\nMean RMSE {ours:.4f}: {1 - ours / reference:.2%} below default SVD++ ({reference:.4f}; target 3%)")
    print(f"and {1 - ours / untuned:.2%} below the untuned pick ({untuned:.4f}; target 0.5%).")


if __name__ == "__main__":
    main()
