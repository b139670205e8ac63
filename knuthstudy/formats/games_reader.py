"""Reading a list of games: one line a secret, with its probes in order."""

from collections.abc import Iterable, Iterator
from itertools import batched

import numpy as np

from knuthstudy.formats.games_checks import CheckedGames, code_numbers, sampled, start_with_secrets, wrong_replies
from knuthstudy.formats.games_syntax import MISSING_GUESS, has_row_numbers, parsed
from knuthstudy.formats.strategy_text import IntArray, LineError, Pools
from knuthstudy.rules.game import Code, Rules
from knuthstudy.rules.replies import in_digits, reply_to
from knuthstudy.rules.scoring import Colors, all_secrets


class GamesText:
    """The `StrategyText` of a list of games. Its probes are kept as `code_numbers`, and its replies only checked."""

    def __init__(self, text: Iterable[str], rules: Rules) -> None:
        self._rules, self._has_replies, self._secret_first = rules, False, False
        self._late_fault: LineError | None = None
        blocks = list(self._blocks(text))
        if not blocks:
            raise LineError(1, "there are no games. Give one line a secret, with its probes in order.")
        # All the games' probes end to end, and each game's line and number of probes.
        self._probes, self._lines, lengths = map(np.concatenate, zip(*blocks, strict=True))
        blocks.clear()
        self._starts = np.cumsum(lengths, dtype=np.int64) - lengths
        secrets = self._probes[self._starts + lengths - 1]
        self._check_secrets(secrets)
        if self._late_fault:
            raise self._late_fault
        self.secrets = self._colors(secrets)

    def probes(self, pools: Pools) -> Colors:
        """Refuses two games that have had the same replies and play different probes next."""
        chosen = self._played(pools.leaders, pools.guesses)
        if (differs := self._played(pools.members, pools.guesses) != chosen.repeat(pools.sizes)).any():
            ends = np.cumsum(pools.sizes)
            pool = ends.searchsorted(differs.argmax(), side="right")
            raise self._disagreement(pools.members[ends[pool] - pools.sizes[pool] : ends[pool]], pools.guesses)
        return self._colors(chosen)

    def children(self, pools: Pools, parts: IntArray) -> IntArray:
        return np.broadcast_to(0, parts.shape)  # none is needed: each member has its own line

    def _blocks(self, text: Iterable[str]) -> Iterator[tuple[IntArray, IntArray, IntArray]]:
        """The probes, lines and lengths of the games in each block of the text. The first sets the layout."""
        line, count, numbered = 1, 0, False
        for block in text:
            numbered = numbered if count else has_row_numbers(block, self._rules)
            lines, line = parsed(block, line, self._rules, not count, numbered), line + block.count("\n")
            if not len(lines.numbers):
                continue
            if not count:
                self._secret_first = start_with_secrets(lines, self._rules)
                if len(lines.numbers) > 2 and lines.lengths.max() == 1:
                    raise LineError(lines.numbers[0], "each line has only one code. Put all of a game's probes on one.")
            games = CheckedGames(lines, self._rules, self._secret_first)
            self._has_replies |= games.has_replies
            self._late_fault = self._late_fault or games.late_fault
            yield games.probes, lines.numbers, games.lengths.astype(np.uint8)
            if (count := count + len(lines.numbers)) > self._rules.secret_count:
                return  # some secret is doubled, however much more there is

    def _check_secrets(self, secrets: IntArray) -> None:
        """Refuses a game that ends with no secret, and a secret that has two games, or none."""
        rules, ordered = self._rules, np.sort(secrets)
        wanted = code_numbers(all_secrets(rules), rules)
        if np.array_equal(ordered, wanted):
            return
        lacking = wanted[~np.isin(wanted, ordered)]
        named = " ".join(map(self._text, lacking[:1])) + (f" and {len(lacking) - 1:,} more" * (len(lacking) > 1))
        for game in np.flatnonzero(~np.isin(secrets, wanted))[:1]:
            fault = f"this game ends with {self._text(secrets[game])}, which cannot be the secret in {rules}."
            raise LineError(self._lines[game], fault + f" The {MISSING_GUESS}" * bool(len(lacking)))
        if len(doubled := ordered[1:][ordered[1:] == ordered[:-1]]):
            first, second, *_ = self._lines[secrets == doubled[0]]
            fault = f"the secret {self._text(doubled[0])} already has its game on line {first}"
            # Without their last guesses, the games are still one a secret, but the shortest leaves a blank line.
            if len(lacking) and len(wanted) - len(secrets) in (0, 1) and not (self._has_replies or self._secret_first):
                raise LineError(second, f"{fault}, and there is none for {named}. Most likely the {MISSING_GUESS}")
            raise LineError(second, f"{fault}. Play each of the {len(wanted):,} secrets once.")
        raise LineError(
            self._lines[-1],
            f"the games end without the secret {named}. "
            f"Each of the {rules.secret_count:,} codes of {rules} needs a line.",
        )

    def _disagreement(self, pool: IntArray, guesses: int) -> LineError:
        """Blames a game whose probe is not the pool's commonest, as the likelier slip."""
        probes = self._played(pool, guesses)
        _, firsts, counts = np.unique(probes, return_index=True, return_counts=True)
        usual = firsts[counts == counts.max()].min()
        odd = (probes != probes[usual]).argmax()
        secret = self._secret(pool[odd])
        before = [self._code(probe) for probe in self._probes[self._starts[pool[odd]] :][:guesses]]
        rules = self._rules
        turns = " ".join(f"{rules.text(probe)}={in_digits(reply_to(secret, probe, rules), rules)}" for probe in before)
        return LineError(
            self._lines[pool[odd]],
            f"{f'after {turns}' if turns else 'at the start'} this game plays {self._text(probes[odd])}, "
            f"but line {self._lines[pool[usual]]} plays {self._text(probes[usual])}. {self._cause(pool, before)}",
        )

    def _cause(self, pool: IntArray, before: list[Code]) -> str:
        """Why the games of a pool may have gone different ways after these probes."""
        if not before or self._has_replies:
            known = "The replies are right, so the" if before else "The"
            return f"{known} solver may pick at random, or keep something from an earlier game."
        sample, fitting = sampled(pool), []
        turns = [(self._secret(game), probe) for game in sample for probe in before]
        probes = self._played(sample, len(before)).tolist()
        for words, replies in wrong_replies(turns, self._rules).items():
            states = [*batched(replies, len(before), strict=True)]
            if 1 < len({*states}) == len({*zip(states, probes, strict=True)}) < len(sample) / 4:
                fitting.append(f"one that {words}")
        detail = f": these games fit {', or '.join(fitting)}" if fitting else ", or else a random choice"
        return (
            f"A wrong scorer is the likely cause of two probes for one state{detail}. "
            "Print the replies too, to have them checked."
        )

    def _secret(self, game: np.integer) -> Code:
        return tuple(self.secrets[:, game].tolist())

    def _played(self, games: IntArray, guesses: int) -> IntArray:
        return self._probes[guesses:][self._starts[games]]

    def _colors(self, numbers: IntArray) -> Colors:
        base, places = self._rules.colors, reversed(range(self._rules.pegs))
        return np.stack([(numbers // base**place % base).astype(np.uint8) for place in places])

    def _code(self, number: IntArray) -> Code:
        return tuple(self._colors(number).tolist())

    def _text(self, number: IntArray) -> str:
        return self._rules.text(self._code(number))
