"""How messages about the field record name a cable and a report."""

from ibgen.model.names import leg_name
from ibgen.model.plan import Plan


def cable_title(plan: Plan, cable: str, leg: int = 0) -> str:
    """Its id, and the customer's number if it has one: `D7M-BXE (IB-00024)`."""
    issued = plan.lock.cables.get(cable) if plan.lock else None
    number = plan.numbers.get(cable) or (issued.number if issued else "")
    return f"{leg_name(cable, leg)} ({number})" if number else leg_name(cable, leg)


def report_text(state: str, by: str, date: str, note: str = "") -> str:
    """`failed by crew 2 on 2026-03-09 (no light)`."""
    text = f"{state} by {by}" if by else state
    if date:
        text += f" on {to_the_minute(date)}"
    return f"{text} ({note})" if note else text


def to_the_minute(date: str) -> str:
    """As the clock on the floor showed it."""
    return date[:16].replace("T", " ")
