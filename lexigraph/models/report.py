"""What training and evaluation report."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Report:
    """`metrics` has a row for each model and baseline, all on the same data. `notes` are findings in words."""

    metrics: dict[str, dict[str, Any]] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    losses: list[float] = field(default_factory=list)
