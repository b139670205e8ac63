"""Reading the JSON that `export` writes: each node is played out, and its figures are checked against its pool."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial

import msgspec
import numpy as np

from knuthstudy.errors import BadInput
from knuthstudy.formats.strategy_text import NONE, TOO_MANY_GUESSES, IntArray, LineError, Pools, TextError, probe_colors
from knuthstudy.rules.game import Rules
from knuthstudy.rules.replies import in_digits
from knuthstudy.rules.scoring import Colors, all_secrets
from knuthstudy.rules.strategy import MAX_GUESSES
from knuthstudy.text.turns import read_code, read_reply
from knuthstudy.tree.header import RulesEntry, rules_from
from knuthstudy.wording import counted, setting


class Branch(msgspec.Struct, gc=False):
    """A node with all that follows it."""

    probe: str
    in_pool: bool | None = None
    pool_size: int | None = None
    largest_part: int | None = None
    next: dict[str, Branch] = {}


class Document[T](msgspec.Struct):
    """The whole text. Its tree stays raw until the rules have said that it will fit in memory."""

    rules: RulesEntry
    tree: T


def rules_in(text: str) -> Rules:
    """The rules that the JSON holds."""
    with _decoding(text):
        return rules_from(msgspec.to_builtins(msgspec.json.decode(text, type=Document[msgspec.Raw]).rules))


class JsonText:
    """The `StrategyText` of a JSON text. An id is a node's place among those reached so far."""

    def __init__(self, text: Iterable[str], rules: Rules) -> None:
        with _decoding(whole := "".join(text)):
            self._nodes = [msgspec.json.decode(whole, type=Document[Branch]).tree]
        self._rules, self.secrets = rules, all_secrets(rules)
        self._reply_number = cache(partial(_reply_number, rules=rules))

    def probes(self, pools: Pools) -> Colors:
        """Refuses a probe that the rules do not allow."""
        if pools.guesses == MAX_GUESSES:
            raise TextError(f"in `tree`: {TOO_MANY_GUESSES}")
        texts = [self._nodes[place].probe for place in pools.node_ids.tolist()]
        if {*map(len, texts)} == {self._rules.pegs} and (letters := "".join(texts)).isalnum():
            probes, are_sound = probe_colors(letters, self._rules)
            if are_sound.all():
                return probes
        return np.array([self._read_probe(place) for place in pools.node_ids], np.uint8).T

    def children(self, pools: Pools, parts: IntArray) -> IntArray:
        """Refuses a figure that is not the pool's, and a `next` that has other replies than the pool gives."""
        nodes, rules = [self._nodes[place] for place in pools.node_ids.tolist()], self._rules
        figures = {"in_pool": parts[:, -1] > 0, "pool_size": pools.sizes, "largest_part": parts.max(axis=1)}
        for name, column in figures.items():
            for node, right in zip(nodes, column.tolist(), strict=True):
                if (given := getattr(node, name)) != right and given is not None:
                    raise self._fault(node, f"{name} is {given} and should be {right}.".lower())
        following = np.full(parts.shape, NONE, np.int32)
        for row, node in enumerate(nodes):
            for key, child in node.next.items():
                reply = self._reply_number(key)
                if reply == NONE or following[row, reply] != NONE:
                    raise self._fault(node, f"the key {key!r:.40} in `next` is no reply, wins, or is doubled.")
                following[row, reply] = len(self._nodes)
                self._nodes.append(child)
        for row, reply in np.argwhere((following != NONE)[:, :-1] != (parts > 0)[:, :-1])[:1]:
            node, turn = nodes[row], f"the reply {in_digits(rules.replies[reply], rules)} to {nodes[row].probe}"
            if not parts[row, reply]:
                raise self._fault(node, f"no code gives {turn}, so it can have no entry in `next`.")
            advice = "" if node.next else f" Export the whole tree, without {setting('depth')}."
            raise self._fault(node, f"{turn} leaves {counted(parts[row, reply], 'code')}, but has no entry.{advice}")
        return following

    def _read_probe(self, place: int) -> tuple[int, ...]:
        try:
            return read_code(self._nodes[place].probe, self._rules)
        except BadInput as error:
            raise self._fault(self._nodes[place], str(error)) from None

    def _fault(self, node: Branch, fault: str) -> TextError:
        """Names the node by the turns that lead to it, since JSON may be all on one line."""
        turns: list[str] = []
        for parent in reversed(self._nodes):  # each node comes after its parent
            for key in [key for key, child in parent.next.items() if child is node]:
                node, turns = parent, [f"{parent.probe}={key}", *turns]
        return TextError(f"after {' '.join(turns)}: {fault}" if turns else f"at the start: {fault}")


def _reply_number(key: str, rules: Rules) -> int:
    """The number of a reply that the game goes on after, or `NONE`."""
    try:
        return rules.replies[:-1].index(read_reply(key, rules))
    except ValueError:  # which BadInput is too
        return NONE


@contextmanager
def _decoding(text: str) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise TextError(f"in `tree`: {TOO_MANY_GUESSES}") from None
    except BadInput as error:
        raise TextError(f"in `rules`: {error}") from None
    except msgspec.ValidationError as error:
        raise TextError(f"in the JSON: {error}. Give it the form that `export` writes.") from None
    except msgspec.DecodeError as error:
        byte = re.search(r"\(byte (\d+)\)", str(error))
        line = (text.encode()[: int(byte[1])] if byte else text.rstrip().encode()).count(b"\n") + 1
        raise LineError(line, f"{error}. Give the whole text that `export` wrote.") from None
