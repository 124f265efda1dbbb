"""Writes the Parquet fixtures, with pyarrow 25 and pandas 3. Run it in this directory."""

import datetime as dt
import decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

# The tests compute these same values from the row's number.
rows = range(700)
table = pa.table(
    {
        "n": pa.array([i**6 * (-1) ** i for i in rows], pa.int64()),
        "small": pa.array([None if i % 7 == 3 else i % 50 - 25 for i in rows], pa.int32()),
        "x": pa.array([None if 100 <= i < 300 else i / 4 for i in rows], pa.float64()),
        "single": pa.array([i % 9 / 2 for i in rows], pa.float32()),
        "flag": pa.array([None if i % 11 == 0 else i % 3 == 0 for i in rows]),
        "word": pa.array([None if i % 13 == 5 else f"é{i // 3}" * (i % 4) for i in rows]),
    }
)
small = {"data_page_size": 200, "write_batch_size": 37, "row_group_size": 450, "write_statistics": ["small"]}
numbers = dict.fromkeys(["n", "small"], "DELTA_BINARY_PACKED")
split = dict.fromkeys(["n", "small", "x", "single"], "BYTE_STREAM_SPLIT")
for name, options in {
    "dictionary": {"compression": "snappy", "dictionary_pagesize_limit": 900},
    "plain": {"compression": "gzip", "use_dictionary": False},
    "delta": {"compression": "zstd", "use_dictionary": False, "data_page_version": "2.0", "column_encoding": numbers | {"word": "DELTA_BYTE_ARRAY"}},
    "split": {"compression": "lz4", "use_dictionary": False, "column_encoding": split | {"word": "DELTA_LENGTH_BYTE_ARRAY"}},
    "raw": {"compression": "none", "data_page_version": "2.0"},
}.items():
    pq.write_table(table, f"{name}.parquet", **small, **options)

day = dt.datetime(2024, 2, 28, 13, 30)
kinds = pa.table(
    {
        "i8": pa.array([-128, 0, 127], pa.int8()),
        "u16": pa.array([0, 1, 65535], pa.uint16()),
        "u32": pa.array([0, None, 2**32 - 1], pa.uint32()),
        "u64": pa.array([0, 1, 2**64 - 1], pa.uint64()),
        "list": [[1], [], None],
        "pair": [{"a": 1, "b": "x"}] * 3,
        "price": [decimal.Decimal("1.50")] * 3,
        "nothing": [None] * 3,
        "day": [day.date(), None, dt.date(1969, 12, 31)],
        "ms": pa.array([day, None, day], pa.timestamp("ms")),
        "ns": pa.array([day, day, day + dt.timedelta(2)], pa.timestamp("ns")),
        "zoned": pa.array([day] * 3, pa.timestamp("us", "Europe/Paris")),
        "took": pa.array([1, 90, None], pa.duration("s")),
    }
)
pq.write_table(kinds, "kinds.parquet")

parts = pa.chunked_array([pa.array(words).dictionary_encode() for words in (["b", "c"], ["a", "b"])])
pq.write_table(pa.table({"part": parts}), "parts.parquet", row_group_size=2)

frame = pd.DataFrame({"city": ["Oslo", "Lima", None, "Oslo"], "year": [2020, 2021, 2022, 2023], "rain": [1.5, None, 0.25, 3.0]})
frame.set_index(["city", "year"]).to_parquet("levels.parquet")
frame.iloc[[3, 0, 1]].to_parquet("picked.parquet")
frame.iloc[1::2].rename_axis(index="row", columns="fact").to_parquet("stepped.parquet")
frame.set_axis([0, 1, 5], axis=1).to_parquet("numbered.parquet")
frame.iloc[:0].to_parquet("empty.parquet")
size = pd.Categorical(["S", "L", None, "S"], ["S", "M", "L"], ordered=True)
frame.astype({"year": "Int64", "city": object}).assign(size=size).to_parquet("extensions.parquet", row_group_size=2)
