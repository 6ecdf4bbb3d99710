"""Names that are evidence for a word but have no vector either. Each is imputed first, and then read as if known."""

import numpy as np


class StandIns:
    """They are numbered like rows, after the last of the table. Only those that get a slot are imputed, each once."""

    def __init__(self, first_row: int, width: int) -> None:
        self.first_row = first_row
        self.names: list[str] = []
        self.unsure_rows: list[int] = []
        self._width = width
        self._rows: dict[str, int] = {}
        self._directions: dict[int, np.ndarray] = {}

    def row(self, name: str) -> int:
        if name not in self._rows:
            self._rows[name] = self.first_row + len(self.names)
            self.names.append(name)
        return self._rows[name]

    def name(self, row: int) -> str:
        return self.names[row - self.first_row]

    def waiting(self, rows: np.ndarray) -> np.ndarray:
        """Those of `rows` that are stand-ins, and have not been imputed yet."""
        own = np.unique(rows[rows >= self.first_row]).tolist()
        return np.array([row for row in own if row not in self._directions], np.int64)

    def record(self, rows: np.ndarray, directions: np.ndarray, is_unsure: np.ndarray) -> None:
        self._directions.update(zip(rows.tolist(), directions, strict=True))
        self.unsure_rows += rows[is_unsure].tolist()

    def directions(self, rows: np.ndarray) -> np.ndarray:
        return np.array([self._directions[row] for row in rows.tolist()], np.float32).reshape(-1, self._width)
