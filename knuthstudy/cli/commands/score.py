"""The commands that score codes, and need neither a tree nor a search."""

from typing import Annotated, Any

from rich.text import Text
from typer import Argument

from knuthstudy.cli.options import GameOptions, Json
from knuthstudy.cli.output import console, print_json, print_table
from knuthstudy.rules.replies import in_digits, reply_to
from knuthstudy.rules.strategy import KINDS, ONE_STEP, Strategy
from knuthstudy.text.descriptions import game_in_words
from knuthstudy.text.measures import OF_PARTS
from knuthstudy.text.turns import read_code, read_secret
from knuthstudy.wording import counted
lazy from knuthstudy.rules.openings import Opening, cheapest, openings_of

PIPED_WIDTH = 100
MOST_SHOWN = 50  # 10 pegs have 42 shapes


def score(
    secret: Annotated[str, Argument(metavar="SECRET", help="The hidden code, such as 1124.")],
    probe: Annotated[str, Argument(metavar="PROBE", help="The code played against it, such as 1412.")],
    options: GameOptions,
) -> None:
    """Print the reply to a probe: blacks, then whites if the game tells them."""
    rules = options.rules
    print(in_digits(reply_to(read_secret(secret, rules), read_code(probe, rules), rules), rules).replace(",", " "))


def openings(options: GameOptions, as_json: Json = False) -> None:
    """Compare the essentially different first probes, reply by reply and by each strategy's measure."""
    rules = options.rules
    found = openings_of(rules)
    replies = sorted({reply for opening in found for reply in opening.parts})
    picks = {name: cheapest(found, Strategy(name)) for name in ONE_STEP}
    if as_json:
        described = [_described(opening, replies, picks) for opening in found]
        print_json({"codes": rules.secret_count, "replies": [*map(rules.shown, replies)], "openings": described})
        return
    secrets = counted(rules.secret_count, "secret" if rules.free_probes else "code")
    print(f"{game_in_words(rules)}: the {secrets} by their reply (blacks{'' if rules.blacks_only else ',whites'})")
    if len(found) > MOST_SHOWN:
        print(f"Of {len(found):,} different first probes, a strategy picks these. --json gives them all.")
        found = [opening for opening in found if opening.probe in picks.values()]
        replies = [reply for reply in replies if any(reply in opening.parts for opening in found)]
    for group in _side_by_side(found):
        rows = [[in_digits(reply, rules), *(f"{one.parts.get(reply, 0):,}" for one in group)] for reply in replies]
        print()
        print_table(["Reply", *(opening.probe for opening in group)], rows, "<" + ">" * len(group))
    print()
    _print_measures(found, picks)


def _described(opening: Opening, replies: list[Any], picks: dict[str, str]) -> dict[str, Any]:
    return {
        "probe": opening.probe,
        "in_pool": opening.in_pool,
        "part_sizes": [opening.parts.get(reply, 0) for reply in replies],
        **{measure: getattr(opening, measure) for measure in OF_PARTS},
        "picked_by": _pickers(opening, picks),
    }


def _pickers(opening: Opening, picks: dict[str, str]) -> list[str]:
    return [strategy for strategy, probe in picks.items() if probe == opening.probe]


def _side_by_side(found: list[Opening]) -> list[list[Opening]]:
    """The openings in groups whose columns fit on a line."""
    out = console()
    column = 2 + max(max(len(opening.probe), len(f"{opening.largest_part:,}")) for opening in found)
    across = max(1, ((out.width if out.is_terminal else PIPED_WIDTH) - len("Reply")) // column)
    return [found[start : start + across] for start in range(0, len(found), across)]


def _print_measures(found: list[Opening], picks: dict[str, str]) -> None:
    best, rows = {KINDS[name].measure: probe for name, probe in picks.items()}, list[list[str | Text]]()
    for one in found:
        cells = (
            Text(format(getattr(one, key), measure.form), "bold cyan" if best[key] == one.probe else "")
            for key, measure in OF_PARTS.items()
        )
        rows.append([one.probe, *cells, ", ".join(_pickers(one, picks))])
    print_table(["Probe", *(measure.heading for measure in OF_PARTS.values()), "Picked by"], rows, "<>>>>")
