"""The variables, temporary tables and cursors of code as it is followed, and how branches join them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, NamedTuple

from mssql_lineage.model.names import Name, fold
from mssql_lineage.tsql.state.outcome import Outcome, Place
from mssql_lineage.tsql.state.rows import Rows
from mssql_lineage.tsql.state.texts import new_choice
from mssql_lineage.tsql.state.values import NOTHING, Relation, Value, either, either_relation
from mssql_lineage.tsql.syntax.definitions import Context, Module, Table
from mssql_lineage.tsql.syntax.tokens import Span
from mssql_lineage.tsql.syntax.words import NAME

#: A test with one of these may change while its variables do not.
_UNSTEADY = frozenset((NAME, "SELECT", "OBJECT_ID", "COL_LENGTH", "GETDATE", "RAND"))


class Temporary(NamedTuple):
    """A #table, a table variable or a cursor."""

    table: Table
    relation: Relation
    #: Its exact rows, and the relation that it had when they were worked out.
    known: tuple[Relation, Rows] | None = None


Slot = Value | Temporary
#: The frame that owns a slot, and the slot's folded name.
Key = tuple["Frame", str]


def _either_slot(slots: Sequence[Slot], choice: int) -> Slot:
    tables = [slot for slot in slots if isinstance(slot, Temporary)]
    if tables:
        widest = max(tables, key=lambda each: len(each.table.columns))
        return Temporary(widest.table, reduce(either_relation, (t.relation for t in tables), widest.relation))
    return either([slot for slot in slots if isinstance(slot, Value)], choice)


def _size(slot: Slot | None) -> int:
    return 0 if slot is None else slot.size if isinstance(slot, Value) else slot.relation.size


class Moment(NamedTuple):
    """The slots as they once were."""

    slots: dict[Key, Slot]
    #: How many changes there had been.
    changes: int


class State:
    """The slots of a frame and of all that it calls."""

    def __init__(self) -> None:
        self.slots: dict[Key, Slot] = {}
        self.looping = False
        #: How many loops are being followed round by round, and whether one is followed for its static SQL.
        self.unrolling = 0
        self.skips_dynamic_sql = False
        #: The rows of the seeded tables that this run has read.
        self.seeded: dict[Name, Rows | None] = {}
        #: For each ##table as it was last read: what this run put in, what all code did, and both together.
        self.shared: dict[str, tuple[Relation, Relation, Relation]] = {}
        #: Of each procedure that this run may call, the parameters that may shape its dynamic SQL.
        self.text_parameters: dict[Module, frozenset[str]] = {}
        #: By its text and place, what each query that may come again has given.
        self.answered: dict[object, Any] = {}
        #: For each open arm, what the slots that it changed held before.
        self._journals: list[dict[Key, Slot | None]] = []
        #: The key of each change, so that two moments are compared without a walk of every slot.
        self._changes: list[Key] = []

    def set(self, key: Key, slot: Slot) -> None:
        self._changes.append(key)
        if self._journals:
            self._journals[-1].setdefault(key, self.slots.get(key))
        self.slots[key] = slot

    def join(self, arms: Sequence[dict[Key, Slot]], choice: int | None = None) -> None:
        """Let each slot hold what any arm leaves in it. An arm lists only those that it changed."""
        own = new_choice()
        for key in dict.fromkeys(key for arm in arms for key in arm):
            found = [slot for arm in arms if (slot := arm.get(key, self.slots.get(key))) is not None]
            known = own if choice is None or len(found) < len(arms) else choice
            self.set(key, found[0] if len(found) == 1 else _either_slot(found, known))

    def choose(self, arms: Iterable[Callable[[], bool]], choice: int | None = None) -> bool:
        """Follow each arm from the same start. An arm says whether control goes on after it, as does this."""
        ends = []
        for arm in arms:
            self._journals.append({})
            try:
                goes_on = arm()
            finally:
                journal = self._journals.pop()
            changed = {key: self.slots.pop(key) for key in journal if key in self.slots}
            self.slots.update({key: slot for key, slot in journal.items() if slot is not None})
            self._changes += journal
            if goes_on:
                ends.append(changed)
            else:
                choice = None
        self.join(ends, choice)
        return bool(ends)

    @property
    def changes(self) -> int:
        return len(self._changes)

    @property
    def is_in_arm(self) -> bool:
        return bool(self._journals)

    def now(self) -> Moment:
        return Moment(self.slots.copy(), self.changes)

    def _changed_since(self, moment: Moment) -> list[Key]:
        keys = dict.fromkeys(self._changes[moment.changes :])
        return [key for key in keys if moment.slots.get(key) is not self.slots.get(key)]

    def as_it_was(self, moment: Moment) -> dict[Key, Slot]:
        """What the slots that have changed since then held."""
        return {key: moment.slots[key] for key in self._changed_since(moment) if key in moment.slots}

    def growth_since(self, moment: Moment) -> int:
        keys = self._changed_since(moment)
        return sum(_size(self.slots.get(key)) - _size(moment.slots.get(key)) for key in keys)


class ExecStatement(NamedTuple):
    """The statement that runs a piece of dynamic SQL, and answers for it."""

    outcome: Outcome
    #: Where the flows of that SQL are said to be.
    place: Place
    #: The statement at that place. The SQL's names are looked for in the strings up to its end.
    span: Span
    callee: Module | None


@dataclass(eq=False)
class Frame:
    """A batch, a module or a piece of dynamic SQL."""

    context: Context
    state: State = field(default_factory=State)
    caller: "Frame | None" = None
    module: Module | None = None
    #: Its statements count in the coverage although it has a caller.
    counts_in_coverage: bool = False
    #: For dynamic SQL, the statement that runs it.
    exec_statement: ExecStatement | None = None
    #: The call that passed text to this procedure. Dynamic SQL made of that text is said to be there.
    text_origin: ExecStatement | None = None
    #: Its result sets, if anything uses them.
    results: list[Relation] | None = None
    #: The statement that called it for these.
    result_consumer: Outcome | None = None
    returned: Value = NOTHING
    #: For dynamic SQL, the value that its text was made of, and what each `?` in it stands for.
    sql_text_value: Value = NOTHING
    placeholder_values: list[Value] = field(default_factory=list)
    #: `inserted` and `deleted`, in a trigger.
    pseudo_tables: dict[str, Relation] = field(default_factory=dict)
    #: What was not understood of a variable's value. It matters only once the variable is written somewhere.
    deferred_faults: dict[str, list[str]] = field(default_factory=dict)
    #: The slots of its own that are read once it has ended.
    outputs: list[str] = field(default_factory=list)
    #: How many of its loops are open.
    loops: int = 0
    #: Whether dynamic SQL may need the exact values of its variables; None until that is asked.
    builds_sql: bool | None = None
    #: How often each kind of like statements has been followed.
    repeats: dict[object, Any] = field(default_factory=dict)
    _choices: dict[object, tuple[list[Slot | None], int]] = field(default_factory=dict)
    _jumps: dict[str, list[Moment]] = field(default_factory=dict)
    _exits: list[dict[Key, Slot]] = field(default_factory=list)

    def key(self, name: str) -> Key:
        """A caller's #tables and cursors are seen too."""
        frame: Frame | None = self
        while frame and name[0] != "@" and (frame, name) not in self.state.slots:
            frame = frame.caller
        return frame or self, name

    def get(self, name: str) -> Slot | None:
        return self.state.slots.get(self.key(name))

    def set(self, name: str, slot: Slot) -> None:
        self.state.set(self.key(name), slot)

    def make(self, name: str, slot: Slot) -> None:
        self.state.set((self, name), slot)

    @property
    def chain(self) -> list["Frame"]:
        return [self, *(self.caller.chain if self.caller else ())]

    def choice_of(self, tests: Sequence[Span]) -> int | None:
        """The same tests of the same variables go the same way, so their texts are not crossed."""
        words = [word for test in tests for word in test.words]
        if not words or any(word[:2] == "@@" or word in _UNSTEADY for word in words):
            return None
        parts = tuple(each for test in tests for each in test.code.parts[test.at : test.end])
        slots = [self.get(fold(word)) for word in words if word[0] == "@"]
        known, choice = self._choices.get((*words, *parts), ([], 0))
        if (
            not slots
            or len(known) != len(slots)
            or any(a is not b for a, b in zip(known, slots, strict=True))
        ):
            self._choices[(*words, *parts)] = slots, (choice := new_choice())
        return choice

    def jump(self, label: str) -> None:
        """Control may go on at a later label, or at the end of a loop, with the values that it has here."""
        self._jumps.setdefault(label, []).append(self.state.now())

    def land(self, label: str) -> None:
        if jumps := self._jumps.pop(label, None):
            self.state.join([*map(self.state.as_it_was, jumps), {}])

    @contextmanager
    def without_jumps(self) -> Iterator[None]:
        """For code that does not run, so that its values go nowhere."""
        before, self._jumps, self._exits = (self._jumps, self._exits), {}, []
        try:
            yield
        finally:
            self._jumps, self._exits = before

    def end_batch(self) -> None:
        """A #table outlives its batch, and a variable does not."""
        slots = self.state.slots.items()
        self.state.slots = {k: slot for k, slot in slots if isinstance(slot, Temporary) and k[1][0] != "@"}
        self.deferred_faults.clear()

    def note_exit(self) -> None:
        """Control may leave here."""
        if self.caller or self.outputs:
            seen = self.state.slots.items()
            outputs = {(self, name) for name in self.outputs}
            self._exits.append(
                {k: s for k, s in seen if k in outputs or (k[0] is not self and k[1][0] == "#")}
            )

    def leave(self, goes_on: bool) -> dict[str, Slot]:
        """End it, and give its outputs. `goes_on` is whether control reaches its last line."""
        slots = self.state.slots
        if self._exits:
            changed = [{k: s for k, s in each.items() if s is not slots.get(k)} for each in self._exits]
            self.state.join([*changed, {}] if goes_on else changed)
        own = {key[1]: slots.pop(key) for key in [key for key in slots if key[0] is self]}
        return {name: own[name] for name in self.outputs if name in own}
