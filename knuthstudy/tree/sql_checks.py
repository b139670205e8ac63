"""Refusing SQL that DuckDB would run: all but one SELECT of files, and any comparison of a code with a number.

To test `secret = 100`, DuckDB casts the text, and so finds both 0100 and 1E02. But it refuses `secret < 100`. So it is
asked to check the types of stricter forms of the query, made from its own syntax tree. They are never run.
"""

import json
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from knuthstudy.errors import BadInput

type Syntax = dict[str, Any]  # a node of the tree that `json_serialize_sql` gives

QUOTE_CODES = "Codes are text: put them in quotes, as in secret = '0123'."
EQUALITIES = ("COMPARE_EQUAL", "COMPARE_NOTEQUAL", "COMPARE_DISTINCT_FROM", "COMPARE_NOT_DISTINCT_FROM")


def check_statement(db: DuckDBPyConnection, query: str) -> None:
    """Refuses all but one SELECT, since another statement could write a file or download an extension."""
    if re.search("[\ud800-\udfff]", query):
        raise BadInput("The query has bytes that are not UTF-8. Type it again, or save it as UTF-8.")
    if [statement.type for statement in db.extract_statements(query)] != [duckdb.StatementType.SELECT]:
        raise duckdb.ParserException("it must be one SELECT statement")
    _parsed(db, query, _without_pipe)


def check_codes(db: DuckDBPyConnection, query: str) -> None:
    """Refuses a query that compares text with a number."""
    for stricter in (_strict_comparison, _strict_join):
        try:
            syntax = json.dumps(_parsed(db, query, partial(stricter, db)))
            db.sql(db.execute("SELECT json_deserialize_sql(?)", [syntax]).fetchall()[0][0])
        except duckdb.Error as error:  # any other fault is the stricter form's own
            if mixes_types(str(error).partition("\n")[0]):
                raise BadInput(
                    f"The query compares text with a number, which can drop a zero.\n{QUOTE_CODES}"
                ) from error


def mixes_types(reason: str) -> bool:
    """Whether DuckDB's complaint names both text and a type of number."""
    return "VARCHAR" in reason and bool(re.search(r"INT\b|INTEGER|DECIMAL|DOUBLE|FLOAT", reason))


def _without_pipe(node: Syntax) -> Syntax:
    """Refuses the name of a pipe, whose rows would be gone once DuckDB had looked at its columns."""
    if Path(text := node.get("text", "")).is_fifo():
        raise BadInput(f"A query cannot read {text}, which is a pipe. Save its rows in a file.")
    return node


def _strict_comparison(db: DuckDBPyConnection, node: Syntax) -> Syntax:
    """A test of equality as an expression of the same type whose operands DuckDB does not cast."""
    if node.get("type") in EQUALITIES:
        return node | {"type": "COMPARE_LESSTHAN"}
    if node.get("type") in ("COMPARE_IN", "COMPARE_NOT_IN"):
        return node | {"type": "OPERATOR_IS_NULL", "children": [node | {"type": "OPERATOR_COALESCE"}]}
    if node.get("ref_type") == "ASOF":  # which allows only one inequality
        return node | {"ref_type": "REGULAR"}
    if node.get("function_name") == "nullif":
        return node | {"function_name": "least", "qualified_name": {"path": ["least"]}}
    if node.get("setop_type") in ("INTERSECT", "EXCEPT"):
        select = _select(db, "FROM (SELECT 1) WHERE row(*COLUMNS(*)) IN (SELECT 2)")
        select["from_table"]["subquery"]["node"], select["where_clause"]["subquery"]["node"], *_ = node["children"]
        return select | {"cte_map": node["cte_map"]}
    return node


def _strict_join(db: DuckDBPyConnection, node: Syntax) -> Syntax:
    """A join on shared names as a full one whose columns are all used, so that each pair needs a common type."""
    if node.get("using_columns") or node.get("ref_type") == "NATURAL":
        return node | {"join_type": "FULL"}
    if node.get("from_table", {}).get("type") == "JOIN":
        both = _select(db, "SELECT 1 WHERE COLUMNS(*) IS NULL AND true")["where_clause"]
        both["children"][1] = node["where_clause"] or both["children"][1]
        return node | {"where_clause": both}
    return node


def _select(db: DuckDBPyConnection, query: str) -> Syntax:
    return _parsed(db, query)["statements"][0]["node"]


def _parsed(db: DuckDBPyConnection, query: str, change: Callable[[Syntax], Syntax] | None = None) -> Syntax:
    """The query's syntax tree, with the change made to each node."""
    return json.loads(db.execute("SELECT json_serialize_sql(?)", [query]).fetchall()[0][0], object_hook=change)
