"""The sparse feature matrix."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Matrix(NamedTuple):
    """Compressed sparse rows, with one row for each message and family, message by message.

    A column that stands twice in a row counts twice.
    """

    indptr: NDArray[np.int64]
    indices: NDArray[np.uint32]
    families: int

    @property
    def messages(self) -> int:
        return (len(self.indptr) - 1) // self.families

    @property
    def bounds(self) -> NDArray[np.int64]:
        """The `indptr` of the same matrix with one row for each message."""
        return self.indptr[:: self.families]
