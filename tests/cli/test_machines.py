"""With `subject: machine`, no command speaks of patients."""

import re

import numpy as np
import pandas as pd
from click.testing import CliRunner

from multialt.cli import main
from tests.samples import normal_classes


def test_the_terminal_speaks_of_machines(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, seed, drift in (("old", 0, 0), ("new", 1, 2)):
        X, y = normal_classes([120, 100, 15], shift=2.5, seed=seed)
        table = pd.DataFrame(X + np.array([0, 0, 0, drift]), columns=list("abcd"))
        table = table.assign(unit=np.arange(len(y)) % 200, state=np.array(["fine", "worn", "bent"])[y])
        table.to_csv(f"{name}.csv", index=False)
    (tmp_path / "c.yaml").write_text(
        "data: {subject: machine, target: state, healthy: fine, id: unit}\nalternatives: [lda, bayes, knn]\n"
    )
    for command in (
        "fit old.csv --config c.yaml --out m",
        "diagnose m new.csv --out d.csv",
        "adapt m new.csv --out m2",
        "evaluate old.csv --config c.yaml --out results",
        "validate m new.csv --out outside",
        "plan old.csv --config c.yaml --folds 2 --out plan",
    ):
        result = CliRunner().invoke(main, command.split())
        assert result.exit_code == 0, result.output
        assert "machine" in result.output
        assert re.findall(r"(?i).*\b(?:patient|disease|(?<!-)exam)s?\b(?!\.csv).*", result.output) == []
