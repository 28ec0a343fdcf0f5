"""Asks real PySpark where keys go. To make the two fixtures again, with pyspark 4.1.2 installed:

    PYTHONHASHSEED=0 python3.11 pyspark_fixture.py > pyspark.tsv
    PYTHONHASHSEED=0 python3.10 pyspark_fixture.py > pyspark-3.10.tsv
"""

import datetime as dt
import decimal
import json
import math
import os
import platform
import random
import struct
import sys
import uuid

import pyspark
from pyspark.core.rdd import portable_hash

PARTITIONS = 12
PRIME = 2**61 - 1
rng = random.Random(42)


def text():
    top = rng.choice([0x7F, 0xFF, 0xD7FF, 0x10FFFF])
    points = (rng.randint(0, rng.choice([0x7F, top])) for _ in range(rng.randint(1, 18)))
    return "".join(chr(p) for p in points if not 0xD800 <= p <= 0xDFFF)


def double():
    value = struct.unpack("d", rng.randbytes(8))[0]
    return 0.5 if math.isnan(value) else value


def moment():
    return dt.datetime.min + dt.timedelta(microseconds=rng.randrange(3_652_058 * 86_400 * 10**6))


def utc(value):
    return value.replace(tzinfo=dt.timezone.utc)


# For each type: the awkward values, and a source of random ones.
TYPES = {
    "boolean": ([True, False], None),
    "int": ([0, 1, -1, -2, -7, 2**31 - 1, -(2**31)], None),
    "bigint": (
        [2**32, PRIME - 1, PRIME, PRIME + 1, -PRIME, -PRIME - 1, 2**63 - 1, -(2**63)],
        lambda: rng.randint(-(2**63), 2**63 - 1),
    ),
    "float": (
        [1.5, -1.0, -0.0, math.inf],
        lambda: struct.unpack("f", struct.pack("f", rng.gauss(0, 1e6)))[0],
    ),
    "double": (
        [0.0, -0.0, 1.0, -1.0, 0.1, 2.0**61, 5e-324, sys.float_info.max, math.inf, -math.inf],
        double,
    ),
    "decimal(38,4)": (
        [decimal.Decimal(d) for d in ["0", "1.50", "-1", "-0.0001", str(PRIME)]],
        lambda: decimal.Decimal(f"{rng.randint(-(10**37), 10**37)}e-4"),
    ),
    "string": (["", "a", "\0", "é", "ÿĀ", "a€", "a😀", "\uffff", "12345678", "x" * 300], text),
    "binary": ([b"", b"a", b"\0", b"\xff" * 8], lambda: rng.randbytes(rng.randint(1, 25))),
    "uuid": ([uuid.UUID(int=0), uuid.UUID(int=2**128 - 1)], lambda: uuid.UUID(bytes=rng.randbytes(16))),
    "date": ([dt.date.min, dt.date.max], lambda: moment().date()),
    "time": ([dt.time.min, dt.time.max], lambda: moment().time()),
    "timestamp_ntz": ([dt.datetime.min, dt.datetime.max], moment),
    "timestamp": ([utc(dt.datetime.min), utc(dt.datetime(1970, 1, 1))], lambda: utc(moment())),
}


def cell(value):
    """A value as a plan file spells it."""
    if isinstance(value, tuple):
        return {name: cell(part) for name, part in zip("xy", value)}
    if isinstance(value, bytes):
        return "0x" + value.hex()
    return None if value is None else str(value)


def any_of(kind):
    awkward, source = TYPES[kind]
    return source() if source and rng.random() < 0.6 else rng.choice(awkward + [None])


def keys():
    for kind, (awkward, source) in TYPES.items():
        for value in [None] + awkward + [source() for _ in range(25 if source else 0)]:
            yield f"k {kind}", [value]
    for _ in range(100):
        kinds = rng.choices(list(TYPES), k=rng.randint(2, 4))
        spec = ", ".join(f"c{i} {kind}" for i, kind in enumerate(kinds))
        yield spec, [any_of(kind) for kind in kinds]
    for _ in range(10):
        yield "a int, b struct<x:string,y:bigint>", [any_of("int"), (any_of("string"), any_of("bigint"))]


def main():
    os.environ["PYSPARK_PYTHON"] = sys.executable
    rows = list(keys())
    pairs = [(values[0] if len(values) == 1 else tuple(values), i) for i, (_, values) in enumerate(rows)]
    conf = pyspark.SparkConf().set("spark.ui.enabled", "false").set("spark.driver.host", "127.0.0.1")
    with pyspark.SparkContext("local[1]", conf=conf) as spark:
        shuffled = spark.parallelize(pairs, 1).partitionBy(PARTITIONS).values().glom().collect()
    placed = {i: partition for partition, members in enumerate(shuffled) for i in members}

    print(f"# Made by pyspark_fixture.py: PySpark {pyspark.__version__}, Python {platform.python_version()}")
    print(f"# key spec, key, portable_hash, partition of {PARTITIONS} after partitionBy")
    for (spec, values), (key, i) in zip(rows, pairs):
        print(spec, json.dumps([cell(value) for value in values]), portable_hash(key), placed[i], sep="\t")


main()
