"""A game and a strategy in words, at each length that a message, a summary or the report needs."""

from knuthstudy.rules.game import SYMBOLS, Rules
from knuthstudy.rules.strategy import DEFAULT_WIDTH, Strategy
from knuthstudy.wording import counted


def game_name(rules: Rules) -> str:
    """The game as a heading names it."""
    if (rules.pegs, rules.symbols, rules.repeats) == (4, "0123456789", False):
        size, notes = "Bulls and Cows", rules.variations
    else:
        size = f"{rules.pegs}\N{MULTIPLICATION SIGN}{rules.colors}" + ("" if rules.repeats else " without repeats")
        is_implied = rules.secrets or SYMBOLS.startswith(rules.symbols)
        notes = rules.variations if is_implied else [rules.symbols, *rules.variations]
    return f"{size} ({', '.join(notes)})" if notes else size


def game_in_words(rules: Rules) -> str:
    """The rules as `4 pegs of 123456, repeats allowed`."""
    colors = rules.symbols + (f" ({', '.join(rules.color_names)})" if rules.color_names else "")
    repeats = [] if rules.secrets else ["repeats allowed" if rules.repeats else "no repeats"]
    return ", ".join([f"{counted(rules.pegs, 'peg')} of {colors}", *repeats, *rules.variations])


def game_with_size(rules: Rules) -> str:
    """The rules as `4 pegs, 6 colours (123456): 1,296 codes`."""
    phrases = [counted(rules.pegs, "peg"), f"{rules.colors} colours ({rules.symbols})"]
    phrases += ["no repeats"] * (not rules.repeats) + rules.variations
    count = "" if rules.secrets else ": " + counted(rules.secret_count, "secret" if rules.free_probes else "code")
    return ", ".join(phrases) + count


def size_in_words(rules: Rules) -> str:
    """What a name such as 4x6 stands for, in brief."""
    return f"{counted(rules.pegs, 'peg')}, {rules.colors} colours, {counted(rules.secret_count, 'secret')}"


def rules_in_words(rules: Rules) -> str:
    """What is hidden, and what may be played."""
    if rules.secrets:
        limit = f", and is on a list of {rules.secret_count:,}"
    else:
        limit = f", which may {'' if rules.repeats else 'not '}repeat"
    sentences = [
        f"a secret has {counted(rules.pegs, 'peg')} from {rules.colors} colours{limit}.",
        "" if rules.leading_zero else "It does not start with 0.",
        f"Any of the {rules.probe_count:,} arrangements may be played." if rules.free_probes else "",
    ]
    if rules.probe_count < rules.colors**rules.pegs:
        sentences.append("Only such codes may be played.")
    return " ".join(filter(None, sentences))


def strategy_in_words(strategy: Strategy) -> str:
    """The strategy and the limits that it was given, in a phrase."""
    ties = {"member": None, "lowest": "ties to the lowest code", "random": f"random ties with seed {strategy.seed}"}
    phrases = [
        strategy.name,
        strategy.cost and f"the least {'sum' if strategy.cost.summed else 'maximum'} of given prices",
        ties.get(strategy.ties, f"ties by {strategy.ties}"),
        strategy.width and f"width {strategy.width}",
        strategy.pool_only and "probes from the pool only",
        strategy.max_guesses and f"within {counted(strategy.max_guesses, 'guess')}",
        strategy.first and "first probe given",
    ]
    return ", ".join(str(phrase) for phrase in phrases if phrase)


def limits_in_words(strategy: Strategy, is_under_way: bool = False) -> str:
    """What a claim about every strategy holds under, to follow the name of the game. Empty if it has no limits."""
    phrases = [
        strategy.max_guesses is not None and f" within {counted(strategy.max_guesses, 'guess')}",
        " from this point" if is_under_way else strategy.first and f" from the first probe {strategy.first}",
        strategy.pool_only and " with only probes from the pool",
    ]
    return "".join(str(phrase) for phrase in phrases if phrase)


def strategy_name(strategy: Strategy) -> str:
    """The same as a label for a chart or a table, without the seed."""
    ties = {"member": None, "lowest": "with ties to the lowest", "random": "with random ties"}
    limits = [
        strategy.width not in (None, DEFAULT_WIDTH) and f"width {strategy.width}",
        strategy.max_guesses and f"within {strategy.max_guesses}",
        strategy.pool_only and "pool only",
        strategy.first and f"from {strategy.first}",
        ties.get(strategy.ties, f"with ties by {strategy.ties}"),
    ]
    return " ".join([strategy.name, *(str(limit) for limit in limits if limit)])
