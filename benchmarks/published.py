"""Kernel Fisher's test error on the benchmark sets of Rätsch, Onoda and Müller, beside Mika et al. (1999)."""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measuring import show
from multialt import KernelFDA


def error(path: Path) -> float:
    with np.load(path) as arrays:
        X, y, splits = arrays["x"], arrays["y"].ravel(), zip(arrays["train"], arrays["test"], strict=True)
    return 100 * np.mean(
        [1 - KernelFDA().fit(X[train], y[train]).score(X[test], y[test]) for train, test in splits]
    )


def run(data: Path) -> None:
    published = pd.read_csv(data / "raetsch" / "published_errors_mika1999.csv", index_col=0)["kfd"]
    errors = pd.Series({path.stem: error(path) for path in sorted((data / "raetsch").glob("*.npz"))})
    table = pd.DataFrame({"ours": errors, "published": published[errors.index]})
    table.loc["mean"] = table.mean()
    rows = ([name, f"{ours:.2f}", f"{theirs:.2f}"] for name, (ours, theirs) in table.iterrows())
    show("Test error in percent, Gaussian kernel", ["Set", "KernelFDA()", "Published"], rows)
