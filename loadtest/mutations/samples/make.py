"""Writes the samples beside it, for the formats that the workload has no writer for."""

from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd

here = Path(__file__).parent
table = pd.DataFrame({"kind": ["a", "b", "a"], "score": [1.5, 2.0, 4.0]}, index=["x", "y", "z"])
table.to_parquet(here / "scores.parquet", index=False)
anndata.AnnData(np.eye(3), obs=table[["score"]]).write_h5ad(here / "cells.h5ad")
with h5py.File(here / "grid.h5", "w") as grid:
    grid["heights"] = np.arange(6.0)
