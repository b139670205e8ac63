"""What a study's results show, as sentences for the report. Only a game's `cell` may call a figure the least."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from statistics import fmean, median, stdev

from knuthstudy.report.games import Entrant, Game, warning_for
from knuthstudy.report.table import Result
from knuthstudy.rules.game import Rules
from knuthstudy.rules.openings import Opening
from knuthstudy.wording import counted

NAMED = 4  # the most first probes or strategies that one sentence names


def listed(words: list[str], last: str = "and") -> str:
    """The words as `a, b and c`, with semicolons if they have commas of their own."""
    if len(words) > 1 and any(", " in word for word in words):
        return f"{'; '.join(words[:-1])}; {last} {words[-1]}"
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def span(values: Iterable[float], form: str = "{:,}") -> str:
    """The least and the greatest of the values, or one figure if they read the same."""
    least, *others = sorted(values)
    return "\N{EN DASH}".join(dict.fromkeys(map(form.format, [least, *others[-1:]])))


def headline(game: Game) -> str:
    """The main finding: that of the game's first strategy, or of its first search if none found a tree."""
    if not game.entrants:
        return without_a_tree(game.treeless[0])
    lead, count = game.entrants[0], game.rules.secret_count
    subject = "Knuth\N{RIGHT SINGLE QUOTATION MARK}s rule" if lead.name == "knuth" else f"The strategy {lead.name}"
    return (
        f"{subject} finds {f'each of the {count:,} secrets' if count > 1 else 'the only secret'} in at most "
        f"{counted(lead.max_guesses, 'guess')}, and takes "
        f"{span((tree.mean_guesses for tree in lead.trees), '{:.3f}')} on average."
    )


def against_the_best(game: Game) -> str:
    """How the first strategy stands to the least worst case and the least total, where those are proven."""
    lead, worst, total = game.entrants[0], game.cell.least_worst.value, game.cell.least_total.value
    own = [tree.total_guesses for tree in lead.trees]
    sentences = ["Its search ended without a proof that this tree is the best."] if warning_for(lead.trees) else []
    if worst == lead.max_guesses:
        sentences.append("No strategy has a lower worst case.")
    elif worst:
        sentences.append(f"The least possible worst case is {counted(worst, 'guess')}.")
    if total == max(own):
        sentences.append("No strategy has a lower average.")
    elif total:
        sentences.append(
            f"The best possible average is {total / game.rules.secret_count:.3f}: over all secrets, "
            f"the optimum saves {span(each - total for each in own)} of {span(own)} guesses."
        )
    return " ".join(sentences)


def who_is_best(game: Game) -> str:
    """Who has the least total, and who the least worst case, and what is proven of each."""
    sentences = []
    for noun, key, (low, high) in [
        ("total", "total_guesses", game.cell.least_total),
        ("worst case", "max_guesses", game.cell.least_worst),
    ]:
        subject = f"The least possible {noun}" if low == high else f"The best {noun} here, not proven to be the least,"
        sentences.append(f"{subject} is {high:,}, by {_holders(game, key, high)}.")
        if low and low != high:
            sentences.append(f"No {noun} can be below {low:,}.")
    return " ".join(sentences)


def _holders(game: Game, key: str, value: int | None) -> str:
    """The compared strategies that have this figure, or else the others that do."""
    held = {entrant: [tree for tree in entrant.trees if getattr(tree, key) == value] for entrant in game.entrants}
    if all(held[entrant] == entrant.trees for entrant in game.rivals):
        return "all of them"
    if (count := sum(held[entrant] == entrant.trees for entrant in game.rivals)) > NAMED:
        return f"{count} of these {len(game.rivals)} strategies"
    holders = [*filter(held.get, game.rivals)] or [*filter(held.get, game.entrants)]
    return listed([entrant.name_for(held[entrant]) for entrant in holders])


def excess(entrant: Entrant, least: int) -> str:
    """How far the entrant's total, averaged over its seeds, is above the least."""
    share = fmean(tree.total_guesses for tree in entrant.trees) / least - 1
    return "0%" if share == 0 else "<0.01%" if share < 1e-4 else f"+{share:.2%}"


def share(entrant: Entrant, guesses: int) -> str:
    """The secrets that take this many guesses."""
    count, seeds = entrant.histogram[guesses - 1], len(entrant.trees)
    secrets = counted(count, "secret") if seeds == 1 else f"{count / seeds:,.2f} secrets per seed"
    return f"{counted(guesses, 'guess')}: {secrets}"


def hardest(entrant: Entrant) -> str:
    """How many secrets take the most guesses, as `for 2 secrets`, to follow that number."""
    counts = [tree.histogram[-1] if tree.max_guesses == entrant.max_guesses else 0 for tree in entrant.trees]
    return f"for {span(counts)} {'secret' if set(counts) == {1} else 'secrets'}"


def spread(game: Game, entrant: Entrant) -> list[str]:
    """How the total and the worst case vary with the seed, and what the usual ties give."""
    totals = [tree.total_guesses for tree in entrant.trees]
    best = entrant.trees[totals.index(min(totals))]
    middle = f"{median(totals):,.1f}".removesuffix(".0")
    seeds = Counter(tree.max_guesses for tree in entrant.trees)
    cases = [
        f"{worst} for {counted(seeds[worst], 'seed') if len(seeds) > 1 else 'every seed'}" for worst in sorted(seeds)
    ]
    usual = replace(entrant.tree.strategy, ties="member", seed=None)
    return [
        f"Every seed gives the total {totals[0]:,}."
        if min(totals) == max(totals)
        else f"The total runs from {min(totals):,}, with seed {best.strategy.seed}, to {max(totals):,}. "
        f"Its median is {middle}, and its standard deviation {stdev(totals):,.1f}.",
        f"The worst case is {listed(cases)}.",
        *(
            f"With the usual ties, the total is {other.tree.total_guesses:,} and the worst case {other.max_guesses}."
            for other in game.entrants
            if other.tree.strategy == usual
        ),
    ]


def knuth_against_the_least(games: list[Game]) -> str:
    """How often Knuth's rule has the least possible worst case, of the games where both are known."""
    cells = {game.cell for game in games if game.cell.knuth_worst and game.cell.least_worst.value}
    if len(cells) < 2:
        return ""
    least = sum(cell.knuth_worst == cell.least_worst.value for cell in cells)
    return (
        f"Knuth\N{RIGHT SINGLE QUOTATION MARK}s rule has the least possible worst case in {least} of the "
        f"{len(cells)} games where this study has both figures."
    )


def caps(games: list[Game]) -> list[str]:
    """What the searches without a tree have shown, each thing once."""
    return [*dict.fromkeys(f"{game.name}: {without_a_tree(result)}" for game in games for result in game.treeless)]


def without_a_tree(result: Result) -> str:
    """What a search that gave no tree has shown."""
    strategy, search = result.strategy, result.strategy.name
    goal = f" always wins within {counted(strategy.max_guesses, 'guess')}" if strategy.max_guesses else " wins"
    limits = [strategy.first and f"starts with {strategy.first}", strategy.pool_only and "plays only codes that fit"]
    kind = f" that {' and '.join(str(limit) for limit in limits if limit)}" if any(limits) else ""
    if result.row["proven"]:
        return f"No strategy{kind}{goal}, as a complete search has proven."
    end = "found no tree, which proves nothing" if result.row["finished"] else "ran out of time"
    return f"The search by {search} did not settle whether a strategy{kind}{goal}: it {end}."


def best_openings(rules: Rules, every: list[Opening], shown: list[Opening]) -> str:
    """How many first probes differ, and which leave the smallest largest part."""
    if not every:
        return "This game has too many different first probes to compare, so only those of its trees are shown."
    least = min(opening.largest_part for opening in every)
    probes = [opening.probe for opening in every if opening.largest_part == least]
    if len(probes) > NAMED:
        probes[NAMED - 1 :] = [f"any of {len(probes) - NAMED + 1:,} others"]
    different, in_table = ({opening.probe for opening in some} for some in (every, shown))
    remark = ", of which the best are shown" if different - in_table else ""
    if different < in_table:
        remark = ". The table also has the study\N{RIGHT SINGLE QUOTATION MARK}s own choices among their equivalents"
    verb = "is" if len(every) == 1 else "are"
    there_are = f"By symmetry, there {verb} only" if len(every) < rules.probe_count else f"There {verb}"
    return (
        f"{there_are} {counted(len(every), 'first probe')} to compare{remark}. "
        f"The safest is {listed(probes, 'or')}, which leaves at most {counted(least, 'secret')}."
    )


def size_trend(sizes: list[tuple[Game, Entrant]]) -> str:
    """How much more the largest game takes than the smallest."""
    (small, low), *_, (large, high) = sorted(sizes, key=lambda pair: pair[0].rules.secret_count)
    return (
        f"From {small.name} to {large.name}, the secrets go from {small.rules.secret_count:,} "
        f"to {large.rules.secret_count:,}. Under {low.name}, the mean goes from {low.mean_guesses:.2f} "
        f"guesses to {high.mean_guesses:.2f}, and the worst case from {low.max_guesses} to {high.max_guesses}."
    )


def shrinking(game: Game) -> str:
    """The largest pool after each reply, under the game's first strategy."""
    lead = game.entrants[0]
    start, *later = (f"{size:,}" for size in lead.pools["largest"])
    if not later:
        return ""
    return (
        f"Whatever the replies, {lead.name} cuts the {start} secrets of {game.name} to at most {', then '.join(later)}."
    )
