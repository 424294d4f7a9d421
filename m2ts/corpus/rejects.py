"""Accounting for rows: each one read is either kept or rejected with a reason."""

from collections import Counter
from collections.abc import Iterable

import pyarrow as pa

from m2ts.errors import M2TSError

# A reason reads `kind` or `kind: detail`; counts go by kind.
REJECTS = pa.schema(
    [("id", pa.string()), ("path", pa.string()), ("line", pa.int64()), ("reason", pa.string())]
)


def kind_of(reason: str) -> str:
    return reason.partition(":")[0]


def check_rejects(where: str, reasons: Iterable[str], total: int, limit: float) -> None:
    """Stop if too many of `total` rows could not be parsed."""
    kinds = Counter(map(kind_of, reasons))
    if kinds.total() > limit * total:
        raise M2TSError(
            f"{where}: {kinds.total():,} of {total:,} rows cannot be parsed, most often for "
            f"'{kinds.most_common(1)[0][0]}'; data.max_rejects allows {limit:.0%}"
        )
