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
lazy from knuthstudy.rules.openings import Opening, openings_of, ranked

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
    pickers = {opening.probe: list[str]() for opening in found}  # the strategies that start with each
    for name in ONE_STEP:
        pickers[ranked(found, Strategy(name))[0].probe].append(name)
    if as_json:
        described = [_described(opening, replies) | {"picked_by": pickers[opening.probe]} for opening in found]
        print_json({"codes": rules.secret_count, "replies": [*map(rules.shown, replies)], "openings": described})
        return
    secrets = counted(rules.secret_count, "secret" if rules.free_probes else "code")
    print(f"{game_in_words(rules)}: the {secrets} by their reply (blacks{'' if rules.blacks_only else ',whites'})")
    if len(found) > MOST_SHOWN:
        print(f"Of {len(found):,} different first probes, a strategy picks these. --json gives them all.")
        found = [opening for opening in found if pickers[opening.probe]]
        replies = [reply for reply in replies if any(reply in opening.parts for opening in found)]
    for group in _side_by_side(found):
        rows = [[in_digits(reply, rules), *(f"{one.parts.get(reply, 0):,}" for one in group)] for reply in replies]
        print()
        print_table(["Reply", *(opening.probe for opening in group)], rows, "<" + ">" * len(group))
    print()
    _print_measures(found, pickers)


def _described(opening: Opening, replies: list[Any]) -> dict[str, Any]:
    sizes = [opening.parts.get(reply, 0) for reply in replies]
    figures = {measure: getattr(opening, measure) for measure in OF_PARTS}
    return {"probe": opening.probe, "in_pool": opening.in_pool, "part_sizes": sizes} | figures


def _side_by_side(found: list[Opening]) -> list[list[Opening]]:
    """The openings in groups whose columns fit on a line."""
    out = console()
    column = 2 + max(max(len(opening.probe), len(f"{opening.largest_part:,}")) for opening in found)
    across = max(1, ((out.width if out.is_terminal else PIPED_WIDTH) - len("Reply")) // column)
    return [found[start : start + across] for start in range(0, len(found), across)]


def _print_measures(found: list[Opening], pickers: dict[str, list[str]]) -> None:
    rows = list[list[str | Text]]()
    for one in found:
        best = {KINDS[name].measure for name in pickers[one.probe]}
        cells = (
            Text(format(getattr(one, key), measure.form), "bold cyan" if key in best else "")
            for key, measure in OF_PARTS.items()
        )
        rows.append([one.probe, *cells, ", ".join(pickers[one.probe])])
    print_table(["Probe", *(measure.heading for measure in OF_PARTS.values()), "Picked by"], rows, "<>>>>")
