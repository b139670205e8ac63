"""The reply to one probe, the replies that a probe can get at all, and why the others are impossible."""

from collections import Counter
from functools import lru_cache
from itertools import product

from knuthstudy.errors import BadInput
from knuthstudy.rules.game import HOLE, Code, Reply, Rules, Turn
from knuthstudy.wording import counted


def reply_to(secret: Code, probe: Code, rules: Rules) -> Reply:
    """The reply that a secret gives to a probe."""
    blacks = sum(hidden == played for hidden, played in zip(secret, probe, strict=True))
    hits = sum(min(secret.count(color), probe.count(color)) for color in set(probe))
    return rules.reply_of(blacks, hits)


def possible_replies(probe: Code, colors: int) -> set[Reply]:
    """The replies that some code, with or without repeats, gives to the probe.

    Take the probe's pegs that are not black, counted by colour. The secret has another colour in each
    of their places. The fewest whites come from filling those places with the rarest colour, and that
    colour's own places with a second. The most come from matching every peg, unless one colour has
    over half of the places, empty holes included. Changing a peg at a time passes through every number between.
    """
    counts = Counter(probe)
    return {
        Reply(len(probe) - counts[HOLE] - sum(missed), whites)
        for missed in product(*(range(counts[color] + 1) for color in range(colors)))
        for whites in range(2 * min(missed), min(sum(missed), 2 * (sum(missed) - max(missed)) + counts[HOLE]) + 1)
    }


@lru_cache(maxsize=4096)
def check_reply(probe: Code, reply: Reply, rules: Rules) -> None:
    """Refuses a reply that no code gives to the probe, even one that is no secret."""
    if HOLE in probe and sum(reply) > (pegs := rules.pegs - probe.count(HOLE)):
        raise BadInput(f"No code gives {in_words(reply, rules)} to {rules.text(probe)}: it has {counted(pegs, 'peg')}.")
    if rules.blacks_only:
        if reply.whites:
            raise BadInput(f"In this game a reply tells only the blacks. Give one number, such as {reply.blacks}.")
        if reply.blacks > rules.pegs:
            raise BadInput(f"No code gives {in_words(reply, rules)}: a code has only {counted(rules.pegs, 'peg')}.")
        return
    possible = possible_replies(probe, rules.colors)
    if reply not in possible:
        obstacle = _obstacle(reply, possible, rules)
        raise BadInput(f"No code gives {in_words(reply, rules)} to {rules.text(probe)}: {obstacle}.")


def in_digits(reply: Reply, rules: Rules) -> str:
    """The reply as `2,1`, or with blacks only as `2`."""
    return str(reply.blacks) if rules.blacks_only else f"{reply.blacks},{reply.whites}"


def turn_in_digits(turn: Turn, rules: Rules) -> str:
    """The turn as `1122=2,1`."""
    return f"{rules.text(turn.probe)}={in_digits(turn.reply, rules)}"


def in_words(reply: Reply, rules: Rules) -> str:
    """The reply as `2 blacks and 1 white`, or with blacks only as `2 blacks`."""
    blacks = counted(reply.blacks, "black")
    return blacks if rules.blacks_only else f"{blacks} and {counted(reply.whites, 'white')}"


def _obstacle(reply: Reply, possible: set[Reply], rules: Rules) -> str:
    if min(reply) < 0:
        return "no count is below zero"
    if sum(reply) > rules.pegs:
        return f"a code has only {counted(rules.pegs, 'peg')}"
    if reply == (rules.pegs - 1, 1):
        return "the one peg that is not black has no other place to go"
    whites = sorted(other.whites for other in possible if other.blacks == reply.blacks)
    given = f"with {counted(reply.blacks, 'black')}"
    if reply.whites > whites[-1]:
        return (
            f"its repeated colour has too few other places to go, so {given} "
            f"it gets at most {counted(whites[-1], 'white')}"
        )
    if reply.whites < whites[0]:
        return f"it holds every colour, so {given} it gets at least {counted(whites[0], 'white')}"
    return "with two colours, whites come in pairs"
