"""The mapping between a log's lines and the rows left when tool output is folded away."""

from bisect import bisect_left, bisect_right

from agentcal_desktop.domain.logs import Fold


class Folds:
    def __init__(self) -> None:
        self.lines = 0
        self._calls: list[int] = []  # the seq of each call that has output
        self._sizes: list[int] = []
        self._rows: list[int] = []  # the row of each of those calls
        self._open: set[int] = set()

    @property
    def rows(self) -> int:
        return self.row_of(self.lines) + 1 if self.lines else 0

    def extend(self, folds: list[Fold], lines: int) -> None:
        for seq, size in folds:
            if self._calls and self._calls[-1] == seq:
                self._sizes[-1] = size
            else:
                self._rows.append(self.row_of(seq))
                self._calls.append(seq)
                self._sizes.append(size)
        self.lines = lines

    def size(self, seq: int) -> int:
        """How many lines of output belong to the call at `seq`."""
        index = bisect_left(self._calls, seq)
        return self._sizes[index] if self._calls[index : index + 1] == [seq] else 0

    def call_of(self, seq: int) -> int | None:
        """The call whose output holds this line."""
        index = bisect_left(self._calls, seq) - 1
        return self._calls[index] if index >= 0 and seq <= self._calls[index] + self._sizes[index] else None

    def is_open(self, call: int) -> bool:
        return call in self._open

    def toggle(self, call: int) -> None:
        self._open ^= {call}
        shift = self.size(call) if call in self._open else -self.size(call)
        later = bisect_right(self._calls, call)
        self._rows[later:] = [row + shift for row in self._rows[later:]]

    def row_of(self, seq: int) -> int:
        """A hidden line gives the row of its call."""
        index = bisect_right(self._calls, seq) - 1
        if index < 0:
            return seq - 1
        return self._rows[index] + max(seq - self._calls[index] - self._hidden(index), 0)

    def seq_at(self, row: int) -> int:
        index = bisect_right(self._rows, row) - 1
        if index < 0:
            return row + 1
        below = row - self._rows[index]
        return self._calls[index] + (below + self._hidden(index) if below else 0)

    def _hidden(self, index: int) -> int:
        return 0 if self._calls[index] in self._open else self._sizes[index]
