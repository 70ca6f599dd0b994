"""Measures that give credit for a near miss in MeSH (Kosmopoulos and others, 2015).

The limits on climbing and the two artificial nodes are those of BioASQ's HEMKit with the arguments
`4 5`, so that figures can be compared with published ones.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set
from functools import cache
from itertools import accumulate, pairwise
from typing import Self

from indexer.check_tags import FEMALE, MALE
from indexer.headings.evaluation.measures import Columns, Pair, overlaps, precision_recall_f

ANCESTOR_STEPS = 5
LINK_STEPS = 4

_ROOT = "MeSH"
_PERSONS = "M"
_TOP = "(top)"  # the parent of every node that has none
_FAR = "(far)"  # ends every climb, so that any two headings can be linked

Climb = tuple[str, ...]  # from a heading up to an ancestor, both included
Meeting = tuple[dict[str, list[Climb]], dict[str, list[Climb]]]  # true and suggested headings' ways to one ancestor


class Hierarchy:
    def __init__(self, edges: Iterable[tuple[str, str]]) -> None:
        """Edges are (parent, child). They may form cycles, as MeSH's descriptors do."""
        self._parents: dict[str, list[str]] = {_TOP: []}
        for parent, child in sorted(set(edges)):
            self._parents.setdefault(child, []).append(parent)
        self._ancestors = cache(self._find_ancestors)
        self._climbs = cache(self._find_climbs)

    @classmethod
    def from_tree_numbers(cls, places: Iterable[tuple[str, str | None]]) -> Self:
        """Places are (UI, tree number). Male and Female, which have no number, go under Persons."""
        owners = {number: ui for ui, number in places if number}
        edges = {(_ROOT, _PERSONS)} | {(_PERSONS, ui) for ui in {FEMALE, MALE} - set(owners.values())}
        for number in owners:
            prefixes = accumulate(number.split("."), "{}.{}".format)
            edges.update(pairwise([_ROOT, number[0], *(owners.get(prefix, prefix) for prefix in prefixes)]))
        return cls(edges)

    def by_document(self, pairs: Sequence[Pair]) -> Columns:
        """hier_p, hier_r, hier_f, lca_p, lca_r and lca_f, each with a value for every pair."""
        widened = overlaps((self.with_ancestors(truth), self.with_ancestors(suggested)) for truth, suggested in pairs)
        linked = overlaps(self.with_links(*pair) for pair in pairs)
        return precision_recall_f("hier", widened) | precision_recall_f("lca", linked)

    def with_ancestors(self, headings: Set[str]) -> set[str]:
        return set(headings).union(*map(self._ancestors, headings))

    def with_links(self, truth: Set[str], suggested: Set[str]) -> Pair:
        """The most specific headings of each set, and the nodes that link them to their nearest in the other."""
        sides = self._most_specific(truth), self._most_specific(suggested)
        if not all(sides):
            return sides
        meetings = self._meetings(sides)
        linked = sides[0] & sides[1]
        for ancestor in _needed(meetings, linked):
            newcomers = _headings(meetings[ancestor]) - linked
            linked |= newcomers
            for nodes, climbs in zip(sides, meetings[ancestor], strict=True):
                # A side with no newcomer must still reach the ancestor, and takes the shortest way.
                for ui in sorted(newcomers & climbs.keys()) or [min(climbs, key=lambda ui: (len(climbs[ui][0]), ui))]:
                    nodes.update(max(climbs[ui], key=lambda climb: len(nodes.intersection(climb))))
        return sides

    def _meetings(self, sides: Pair) -> dict[str, Meeting]:
        """The ancestors by which each unmatched heading is nearest to the other side, with all ties."""
        meetings: dict[str, Meeting] = defaultdict(lambda: ({}, {}))
        for own, other in (0, 1), (1, 0):
            theirs = self._joint_climbs(sides[other])
            for ui in sides[own] - sides[other]:
                mine = self._climbs(ui)
                distances = {node: len(mine[node][0]) + len(theirs[node][0]) for node in mine.keys() & theirs.keys()}
                least = min(distances.values())
                for node in (node for node, distance in distances.items() if distance == least):
                    meetings[node][own][ui] = mine[node]
                    meetings[node][other].update({head: self._climbs(head)[node] for head, *_ in theirs[node]})
        return meetings

    def _most_specific(self, headings: Set[str]) -> set[str]:
        # In a cycle, every heading can be another's ancestor.
        return set(headings).difference(*map(self._ancestors, headings)) or set(headings)

    def _above(self, node: str) -> list[str]:
        return self._parents.get(node, [_TOP])

    def _find_ancestors(self, heading: str) -> set[str]:
        found: set[str] = set()
        level = {heading}
        for _ in range(ANCESTOR_STEPS):
            level = {parent for node in level for parent in self._above(node)}
            found |= level
        return found - {heading}

    def _find_climbs(self, heading: str) -> dict[str, list[Climb]]:
        climbs: list[Climb] = [(heading,)]
        for climb in climbs:  # breadth first: the list grows as it is read
            if climb[-1] != _FAR:
                parents = [node for node in self._above(climb[-1]) if node not in climb and len(climb) <= LINK_STEPS]
                climbs.extend((*climb, node) for node in parents or [_FAR])
        return _shortest_by_end(climbs)

    def _joint_climbs(self, headings: Set[str]) -> dict[str, list[Climb]]:
        return _shortest_by_end(c for ui in sorted(headings) for climbs in self._climbs(ui).values() for c in climbs)


def _shortest_by_end(climbs: Iterable[Climb]) -> dict[str, list[Climb]]:
    shortest: dict[str, list[Climb]] = {}
    for climb in sorted(climbs, key=len):
        ties = shortest.setdefault(climb[-1], [])
        if not ties or len(climb) == len(ties[0]):
            ties.append(climb)
    return shortest


def _headings(meeting: Meeting) -> set[str]:
    return meeting[0].keys() | meeting[1].keys()


def _needed(meetings: dict[str, Meeting], matched: Set[str]) -> list[str]:
    """Ancestors that link every heading. The fewest would be a set cover, so this is greedy, as in HEMKit."""
    members = {ancestor: _headings(meeting) for ancestor, meeting in meetings.items()}
    options = Counter(ui for headings in members.values() for ui in headings)
    covered, needed = set(matched), []
    for ancestor in sorted(members, key=lambda node: (len(members[node]), node), reverse=True):
        if all(options[ui] > 1 for ui in members[ancestor]):
            options.subtract(members[ancestor])
        elif not members[ancestor] <= covered:
            covered |= members[ancestor]
            needed.append(ancestor)
    return needed
