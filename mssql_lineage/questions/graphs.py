"""Searches of a directed graph, none of them recursive."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def reached(onward: Mapping[Node, Iterable[Node]], starts: Iterable[Node]) -> dict[Node, Node]:
    """The starts and all that they lead to, each with its nearest start."""
    found = {start: start for start in starts}
    queue = list(found)
    for node in queue:
        for other in onward.get(node, ()):
            if other not in found:
                found[other] = found[node]
                queue.append(other)
    return found


def reverse(onward: Mapping[Node, Iterable[Node]]) -> dict[Node, list[Node]]:
    back = defaultdict(list)
    for node, others in onward.items():
        for other in others:
            back[other].append(node)
    return back


def postorder(onward: Mapping[Node, Iterable[Node]]) -> list[Node]:
    finished: list[Node] = []
    seen: set[Node] = set()
    for start in onward:
        path = [] if start in seen else [(start, iter(onward[start]))]
        seen.add(start)
        while path:
            for other in path[-1][1]:
                if other not in seen:
                    seen.add(other)
                    path.append((other, iter(onward.get(other, ()))))
                    break
            else:
                finished.append(path.pop()[0])
    return finished


def components(onward: Mapping[Node, Iterable[Node]]) -> dict[Node, int]:
    """The strongly connected component of each node, by Kosaraju. No edge leads to a lower number."""
    back = reverse(onward)
    numbers: dict[Node, int] = {}
    for number, start in enumerate(reversed(postorder(onward))):
        members = [start]
        for member in members:
            if member not in numbers:
                numbers[member] = number
                members += back.get(member, ())
    return numbers
