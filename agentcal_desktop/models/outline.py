"""The rows of a list in which some groups are unfolded."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from itertools import accumulate


class Outline(Mapping[str, int]):
    """Gives each id's row. Folding builds a new outline, at the cost of one copy of a list and no new index."""

    def __init__(self, ids: list[str], places: dict[str, int], unfolded: Mapping[str, list[str]]) -> None:
        """`places` has the index of each of the top-level `ids`; `unfolded` has the members to show, by group."""
        self._places = places
        # A member can be among the top-level ids while the two readings are a moment apart.
        self.members = {
            group: [one for one in unfolded[group] if one not in places]
            for group in sorted(filter(places.__contains__, unfolded), key=places.__getitem__)
        }
        self._group_places = [places[group] for group in self.members]
        self._added = [0, *accumulate(map(len, self.members.values()))]
        self._member_rows = {
            member: row
            for group, members in self.members.items()
            for row, member in enumerate(members, self._top_row(group) + 1)
        }
        self.group_of = {member: group for group, members in self.members.items() for member in members}
        self.ids = list(ids) if self._member_rows else ids
        for group, members in reversed(self.members.items()):
            self.ids[places[group] + 1 : places[group] + 1] = members

    def __getitem__(self, task_id: str) -> int:
        return self._member_rows.get(task_id) or self._top_row(task_id)

    def __iter__(self) -> Iterator[str]:
        return iter(self.ids)

    def __len__(self) -> int:
        return len(self.ids)

    def __contains__(self, task_id: object) -> bool:
        return task_id in self._places or task_id in self._member_rows

    def rows_of(self, task_ids: list[str]) -> list[int]:
        """Skips the ids that are not listed. With every group folded it is quick for a million."""
        rows = self if self._member_rows else self._places
        return [rows[one] for one in task_ids if one in rows]

    def _top_row(self, task_id: str) -> int:
        place = self._places[task_id]
        return place + self._added[bisect_left(self._group_places, place)]
