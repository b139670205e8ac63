"""A tree's nodes as integers: what a search produces and a table is made from."""

import numpy as np
from numpy.typing import NDArray

# One record per node, depth first. The order and the guess counts imply each node's parent.
NODE = np.dtype(
    [
        ("probe", np.int64),  # packed
        ("pool_size", np.uint32),
        ("largest_part", np.uint32),
        ("blacks", np.uint8),  # the reply that leads here; 0 at the root
        ("whites", np.uint8),
        ("guess_count", np.uint8),
        ("wins", np.bool_),  # whether the probe is in the pool
    ]
)
Nodes = NDArray[np.void]
