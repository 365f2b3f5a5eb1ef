"""What a trial of reliability saw."""

from dataclasses import dataclass, field

_MOST_SHOWN = 30


@dataclass
class Findings:
    figures: dict[str, object] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        lines = [f"{name:36} {value}" for name, value in self.figures.items()]
        lines += [f"FAULT: {fault}" for fault in self.faults[:_MOST_SHOWN]]
        return "\n".join([*lines, f"Failed, with {len(self.faults)} faults." if self.faults else "Passed."])
