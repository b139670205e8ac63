"""The reference figures in tests/data, and the digest that identifies a tree."""

import csv
import hashlib
from pathlib import Path

PRICED = "knuth", "most-parts", "expected-size", "entropy"
# The `digest` of the tree in D. E. Knuth, The computer as Master Mind, J. Recreational Mathematics 9 (1976),
# as transcribed in github.com/widmaN/mastermind-strategy.
KNUTHS_PRINTED_TREE = "7a0127874eeb7af3da2f7b1668cd918a45b5eecb0a935f0ccf3f0a86c8834823"


def reference_rows(name):
    with (Path(__file__).parent / "data" / name).open() as file:
        return list(csv.DictReader(file))


def digest(tree):
    """The sha256 of one line a secret, in code order, each its probes joined by spaces."""
    games, path = {}, []
    for guess_count, probe, secret in tree.frame.select("guess_count", "probe", "secret").iter_rows():
        path[guess_count - 1 :] = [probe]
        if secret:
            games[tuple(map(tree.rules.symbols.index, secret))] = " ".join(path) + "\n"
    return hashlib.sha256("".join(games[code] for code in sorted(games)).encode()).hexdigest()


def bytes_of(tree):
    """The tree's file, which is written to the current folder."""
    tree.save("saved.parquet")
    return Path("saved.parquet").read_bytes()
