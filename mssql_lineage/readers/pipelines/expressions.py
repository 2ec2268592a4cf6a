"""Works out expressions as far as they can be known without running the pipeline."""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from mssql_lineage.model.names import fold
from mssql_lineage.readers.pipelines import functions, syntax
from mssql_lineage.readers.pipelines.documents import get, word
from mssql_lineage.readers.pipelines.syntax import BadExpression, Call, Expression, Literal, Member
from mssql_lineage.readers.pipelines.values import Cell, Holes, OneOf, Row, SomeOf, bounded, is_known
from mssql_lineage.tsql.state.values import NOTHING, Relation, Value
from mssql_lineage.tsql.syntax.words import HOLE

#: The ways in which one activity's undecided choices are combined.
_MOST_COMBINATIONS = 64


class Choices:
    """Where a value is one of several, the work is done again for each."""

    def __init__(self) -> None:
        self._taken: dict[Hashable, tuple[int, int]] = {}
        self._ended = False

    def pick(self, key: Hashable, count: int) -> int | None:
        """None in the last round of too many, which stands for all that are left."""
        return None if self._ended else self._taken.setdefault(key, (0, count))[0]

    def restart(self) -> None:
        self._taken, self._ended = {}, False

    def rounds(self) -> Iterator[None]:
        for _ in range(_MOST_COMBINATIONS):
            yield
            if math.prod(count for _, count in self._taken.values()) > _MOST_COMBINATIONS:
                break
            while self._taken:
                key, (at, count) = self._taken.popitem()
                if at + 1 < count:
                    self._taken[key] = at + 1, count
                    break
            else:
                return
        self._ended = True
        yield


@dataclass
class Evaluator:
    #: What `pipeline()`, `item()`, `dataset()` and the like give, by the function's name in lower case.
    #: For `variables('x')`, `activity('x')` and `parameters('x')` it is an object of them all.
    given: Mapping[str, Any]
    holes: Holes = field(default_factory=Holes)
    choices: Choices | None = None
    column: Callable[[Relation, str], Value] = lambda rows, name: NOTHING
    fault: Callable[[str], None] = lambda cause: None
    #: Those of `given` that were asked for.
    used: set[str] = field(default_factory=set)

    def with_given(self, **given: Any) -> "Evaluator":
        return replace(self, given={**self.given, **given})

    def value(self, setting: Any) -> Any:
        """That of any setting, with each expression inside it worked out."""
        if isinstance(setting, list):
            return list(map(self.value, setting))
        if isinstance(setting, dict):
            kind = word(setting, "type").lower()
            if kind == "expression":
                return self.value(get(setting, "value") if "content" not in setting else setting["content"])
            if kind in ("securestring", "azurekeyvaultsecret"):
                return HOLE
            return {key: self.value(each) for key, each in setting.items()}
        if not isinstance(setting, str) or "@" not in setting:
            return setting
        try:
            return self.of(syntax.of_setting(setting))
        except BadExpression:
            self.fault("one of its expressions is not understood")
            return HOLE

    def of(self, node: Expression) -> Any:
        if isinstance(node, Literal):
            return node.value
        if isinstance(node, Member):
            return self._chosen(self._member(self.of(node.of), self.of(node.key)))
        return self._chosen(self._call(node))

    def _unknown(self, made_of: Any, function: str = "") -> str:
        sources = self.holes.sources(made_of)
        return self.holes.of(sources.through(f"{function}(…)") if function else sources)

    def _chosen(self, value: Any) -> Any:
        if not isinstance(value, OneOf):
            return value
        at = self.choices.pick(value, len(value.items)) if self.choices else None
        return self._unknown(value) if at is None else value.items[at]

    def _cell(self, row: Row, name: str) -> Any:
        value = self.column(row.relation, name)
        value = value.with_rows(row.relation.all_rows([value]))
        if (known := row.cells.get(fold(name), HOLE)) is None:
            return None
        if HOLE in str(known):
            return self.holes.of(value)
        cell = Cell(known)
        cell.sources = value
        return cell

    def _member(self, whole: Any, key: Any) -> Any:
        if isinstance(whole, SomeOf):
            return self.holes.one_of(whole.items)
        if isinstance(whole, list) and whole and not is_known(key):
            return self.holes.one_of(whole)
        if isinstance(whole, list) and isinstance(key, int) and 0 <= key < len(whole):
            return whole[key]
        if isinstance(key, str) and HOLE not in key:
            if isinstance(whole, Row):
                return self._cell(whole, key)
            if isinstance(whole, dict):
                return get(whole, key) if key.lower() in map(str.lower, whole) else HOLE
        return self._unknown(whole)

    def _if(self, test: Expression, *arms: Expression) -> Any:
        if isinstance(known := self.of(test), bool):
            return self.of(arms[not known])
        at = self.choices.pick(test, 2) if self.choices else None
        return self._unknown([known, *map(self.of, arms)], "if") if at is None else self.of(arms[at])

    def _call(self, node: Call) -> Any:
        function, written = node
        if function == "if" and len(written) == 3:
            return self._if(*written)
        inner = written[0] if function == "json" and written else None
        if isinstance(inner, Call) and inner.function == "string" and inner.arguments:
            # The usual way to pass an object on, which keeps its known parts.
            if not isinstance(value := self.of(inner.arguments[0]), str):
                return value
            arguments = [value]
        else:
            arguments = list(map(self.of, written))
        if function in self.given:
            self.used.add(function)
            return self._member(self.given[function], arguments[0]) if arguments else self.given[function]
        if function == "coalesce":
            present = [each for each in arguments if each is not None]
            if present and not is_known(present[0]):
                return self.holes.one_of(present)
            return next(iter(present), None)
        if function in ("first", "last") and arguments and isinstance(rows := arguments[0], SomeOf):
            return self.holes.one_of(rows.items)
        try:
            return bounded(functions.applied(function, arguments))
        except functions.FAILURES:
            return self._unknown(arguments, function)
