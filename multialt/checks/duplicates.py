"""Find rows that are copies of each other."""

import pandas as pd

from multialt.arrays import Floats, Ints, row_hashes
from multialt.notices import Notice


def duplicated_rows(values: Floats, rows: Ints, groups: Ints | None) -> list[Notice]:
    """Warn of rows that agree in every measurement, unless they are declared to be one patient's."""
    hashes = pd.DataFrame({"row": row_hashes(list(values.T))})
    is_copy = hashes["row"].duplicated().to_numpy()
    if groups is not None and is_copy.any():
        is_copy = is_copy & ~hashes.assign(patient=groups).duplicated().to_numpy()
    if not is_copy.any():
        return []
    copy = int(is_copy.argmax())
    original = int((hashes["row"] == hashes["row"].iloc[copy]).to_numpy().argmax())
    return [
        Notice.of("duplicates", rows=[rows[copy]], count=int(is_copy.sum()), original=int(rows[original]))
    ]
