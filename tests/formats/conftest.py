from itertools import product

import pytest

from knuthstudy import import_text


@pytest.fixture(scope="session")
def large_tree():
    """A tree with more secrets of one first colour, and more text, than the readers and writers take at once."""
    secrets = [*["R" + "".join(rest) for rest in product("RGBYOPKWC", repeat=5)][:34000], "BRRRRR", "GRRRRR"]
    return import_text(f"{len(secrets)} (RRGGBB)", "knuth", symbols="RGBYOPKWC", secrets=secrets)
