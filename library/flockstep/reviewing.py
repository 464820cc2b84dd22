"""What a reviewer can decide about a feature, and what comes of it."""

from flockstep.errors import InputError

# The status that follows each decision, and what the log calls it.
OUTCOMES = {
    "accept": ("accepted", "accepted"),
    "decline": ("declined", "declined"),
    "keep": ("accepted", "kept"),
    "retire": ("retired", "retired"),
    "restore": ("accepted", "restored"),
}
SETTLED_BY_ACCEPTING = ("leak", "redundant")  # flags
NOT_A_REPLACEMENT = "Only a feature that you accept can replace another."
AFTER_A_LEAK = "Build it from columns that are known at prediction time, or have it reviewed."


def reads_a_leak(column: str, reason: str) -> str:
    """Why a feature leaves the model along with a column."""
    return f"It reads “{column}”, which was retired as a leak: {reason}"


def reads_a_suspect(column: str, concern: str) -> str:
    """Pruning or replacing a flagged column settles nothing, so its readers inherit the concern."""
    return f"It reads “{column}”, which is in doubt. {concern}"


def decisions_on(status: str, *, questioned: bool) -> list[str]:
    """An accepted feature is `questioned` if it may leak or be redundant."""
    return {
        "held": ["accept", "decline"],
        "declined": ["accept"],
        "accepted": ["keep", "retire"] if questioned else ["retire"],
        "retired": ["restore"],
    }.get(status, [])


def require_open(decision: str, name: str, status: str, *, questioned: bool) -> None:
    if decision not in decisions_on(status, questioned=questioned):
        raise InputError(f"You can't {decision} “{name}”: it is {status}.")
