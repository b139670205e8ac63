"""The figures by which a probe is judged, and how each is written."""

from typing import NamedTuple


class Measure(NamedTuple):
    """A figure's heading and format, and what it means for a probe to be worse by it."""

    heading: str
    form: str
    shortfall: str = ""
    is_gain: bool = False  # whether more is better


# By the name of the attribute that has the figure.
OF_PARTS = {
    "largest_part": Measure("Largest part", ",", "how many more codes the probe could have left, at worst"),
    "part_count": Measure("Parts", ",", "how many fewer different replies the probe could get", is_gain=True),
    "expected_size": Measure("Expected size", ",.2f", "how many more codes the probe leaves, on average"),
    "entropy": Measure("Entropy (bits)", ".3f", "how many fewer bits the probe's reply tells, on average", True),
}
MEASURES = OF_PARTS | {
    "total": Measure("Total", ","),
    "mean": Measure("Mean", ".4f", "how many more guesses the game takes after that probe, on average"),
}
