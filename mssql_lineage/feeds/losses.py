"""Refuses a load that empties its feed or loses more than is allowed, and warns of one that loses most."""

from pathlib import Path

from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.limits import MAX_LISTED
from mssql_lineage.model.reading import Reading
from mssql_lineage.stores.base import Change, Feed


def refuse_emptying(before: Feed, reading: Reading, source: Path | str) -> None:
    if before.flows and not reading.flows:
        lost = f"no flows, so loading it would empty the feed '{before.name}' of its {before.flows:,}"
    elif before.objects + before.usages and not (reading.flows or reading.objects or reading.usages):
        lost = f"nothing, so loading it would empty the feed '{before.name}'"
    else:
        return
    if new := [str(each) for each in reading.problems if each not in before.problems]:
        more = [f"... and {len(new) - MAX_LISTED:,} more."] if len(new) > MAX_LISTED else []
        first = f"{source} was not loaded, and the feed '{before.name}' is as it was. Mend these:"
        raise BadInput("\n".join([first, *new[:MAX_LISTED], *more]))
    raise BadInput(f"{source} gives {lost}. Add --force to do that.")


def checked_loss(before: Feed, change: Change, source: Path | str, max_loss: float) -> list[str]:
    """The warning, if one is due. A loss is by how many flows the feed shrinks."""
    lost = before.flows - change.flows
    if lost <= 0:
        return []
    share = f"{lost:,} of its {before.flows:,} flows ({lost / before.flows:.0%})"
    if lost / before.flows > max_loss:
        raise BadInput(
            f"The feed '{before.name}' would lose {share}, and max_loss allows {max_loss * 100:g}%. "
            f"See whether {source} is whole, or add --force."
        )
    if lost * 2 > before.flows:
        return [f"Warning: the feed '{before.name}' loses {share}. See whether {source} is whole."]
    return []
