"""Write the stores in this folder's archives with the real libraries, and keep their programs.

    python fixtures.py && go test ../.. -run TestCases/arrays -record
"""

import base64
import gzip
import re
import tempfile
import warnings
from pathlib import Path

import anndata
import h5py
import numcodecs
import numpy as np
import pandas as pd
import scipy.sparse
import zarr
from zarr import codecs

warnings.simplefilter("ignore")
rng = np.random.default_rng(7)


def noise(*shape, dtype="f4"):
    return (rng.integers(-40, 400, shape) / 7).astype(dtype)


def zarr_stores(root):
    def put(group, name, data, **options):
        group.create_array(name, data=data, **options)

    new = zarr.open_group(root / "v3.zarr", mode="w", attributes={"title": "café", "gap": float("nan"), "levels": [1, 2.5]})
    put(new, "cube", noise(9, 10, 11), chunks=(4, 10, 6), dimension_names=("t", "y", None), attributes={"units": "K"})
    put(new, "turned", noise(5, 6, 7, dtype="i2"), chunks=(3, 6, 7), filters=[codecs.TransposeCodec(order=(2, 0, 1))],
        serializer=codecs.BytesCodec(endian="big"), compressors=[codecs.GzipCodec(), codecs.Crc32cCodec()])
    put(new, "names", np.array(["a", "", "Zoë", "x" * 9000, "", ""], dtype=np.dtypes.StringDType()), chunks=(2,))
    put(new, "level", np.array(-5.5))
    shards = new.create_group("inner").create_array("shards", shape=(20, 12), chunks=(4, 3), shards=(8, 12), dtype="u2", fill_value=9)
    shards[:6] = rng.integers(0, 60000, (6, 12))
    new.create_array("gaps", shape=(6, 8), chunks=(3, 4), dtype="f8", fill_value=np.nan)[:3, :4] = noise(3, 4)
    new.create_array("wide", shape=(3, 700, 600), chunks=(3, 350, 600), dtype="f4", fill_value=0.1)[1, 5, ::50] = noise(12)

    old = zarr.open_group(root / "v2.zarr", mode="w", zarr_format=2)
    steps = np.cumsum(rng.integers(0, 3, 1203))
    for name, shuffle, dtype in [("lz4", 1, "f8"), ("blosclz", 1, "i4"), ("zstd", 2, "i2"), ("zlib", 0, "f4"), ("lz4hc", 2, "u1")]:
        put(old, name, steps.astype(dtype), chunks=(1000,), compressors=numcodecs.Blosc(name, 5, shuffle, 1024))
    put(old, "delta", steps, chunks=(1203,), filters=[numcodecs.Delta("i8")], compressors=numcodecs.LZ4())
    put(old, "by_column", noise(7, 5), chunks=(4, 3), order="F", compressors=numcodecs.Zlib())
    put(old, "big", noise(4, 5, dtype=">i2"), chunks=(4, 3), compressors=None, chunk_key_encoding={"name": "v2", "separator": "/"})
    put(old, "fixed", np.array(["ab", "ü", ""]))
    zarr.consolidate_metadata(root / "v2.zarr")

    for name, chunk in [("long", bytes(4000)), ("short", bytes(8))]:
        zarr.create_array(root / f"{name}.zarr", shape=(4,), dtype="f4")
        (root / f"{name}.zarr/c").mkdir()
        (root / f"{name}.zarr/c/0").write_bytes(numcodecs.Zstd().encode(chunk * 1000 if name == "long" else chunk))


def cells():
    n, genes = 40, 150
    x = scipy.sparse.csr_matrix(noise(n, genes) * (rng.random((n, genes)) < np.linspace(0, 1, n)[:, None] ** 6))
    for row in range(n):  # leave the indices unsorted, as many tools do
        span = slice(x.indptr[row], x.indptr[row + 1])
        x.indices[span], x.data[span] = x.indices[span][::-1].copy(), x.data[span][::-1].copy()
    obs = pd.DataFrame(
        {
            "kind": pd.Categorical.from_codes(rng.integers(-1, 3, n), ["T", "B", "NK", "unused"]),
            "depth": noise(n),
            "genes": rng.integers(0, 100, n, "i1"),
            "ok": rng.random(n) < 0.7,
            "age": pd.array([None if i % 7 == 1 else i for i in range(n)], "Int64"),
        },
        index=[f"c{i}" for i in range(n)],
    )
    var = pd.DataFrame({"id": [f"E{i}" for i in range(genes)]}, index=pd.Index([f"g{i}" for i in range(genes)], name="symbol"))
    uns = {"title": "t", "fit": {"k": 3, "tol": 0.5, "steps": np.arange(3)}, "table": np.zeros(2, [("a", "f4"), ("b", "i4")])}
    return anndata.AnnData(x, obs, var, uns, obsm={"pca": noise(n, 3)}, layers={"counts": x.tocsc().astype("i4")})


def anndata_stores(root):
    a = cells()
    a.write_h5ad(root / "cells.h5ad", compression="gzip")
    dense = anndata.AnnData(noise(6, 4), pd.DataFrame({"kind": pd.Categorical(list("ababca"))}, index=list("uvwxyz")))
    dense.write_h5ad(root / "dense.h5ad")
    dense.write_zarr(root / "dense.zarr")
    dense.raw = dense
    dense[:, :2].copy().write_h5ad(root / "raw.h5ad")
    (root / "cut.h5ad").write_bytes((root / "dense.h5ad").read_bytes()[:900])


def hdf5_files(root):
    with h5py.File(root / "plain.h5", "w") as f:
        f.attrs.update(title="café", sizes=[1, 2], ok=True)
        f["run/plain"] = noise(4, 5)
        f["run/big"] = noise(3, dtype=">i4")
        f["run/words"] = ["a", "", "Zoë"]
        f["run/level"] = 2.5
        f.create_dataset("lzf", data=np.arange(900) // 9, chunks=(400,), compression="lzf", shuffle=True)
        f.create_dataset("deep", data=np.arange(160, dtype="u1").reshape(80, 2), chunks=(1, 2))
        f.create_dataset("gaps", (6, 6), "f4", chunks=(2, 3), fillvalue=-1, compression="gzip")[2:4, :3] = noise(2, 3)
        f["soft"] = h5py.SoftLink("/run")
    with h5py.File(root / "latest.h5", "w", libver="latest") as f:
        f["x"] = [1]


def rewrite(archive, make):
    text = archive.read_text()
    sections = re.split(r"(?m)^(?=-- .* --$)", text)
    kept = "".join(section for section in sections if not re.match(r"-- .*\.packed --", section))
    with tempfile.TemporaryDirectory() as folder:
        make(Path(folder))
        for path in sorted(p for p in Path(folder).rglob("*") if p.is_file()):
            packed = base64.encodebytes(gzip.compress(path.read_bytes(), mtime=0)).decode()
            kept += f"-- {path.relative_to(folder)}.packed --\n{packed}"
    archive.write_text(kept)


for topic, make in [("zarr", zarr_stores), ("anndata", anndata_stores), ("hdf5", hdf5_files)]:
    rewrite(Path(__file__).with_name(f"{topic}.txtar"), make)
