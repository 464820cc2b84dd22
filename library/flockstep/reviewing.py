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
