"""The log in a database: SQLite for one machine, PostgreSQL for several."""

from spamodds.feedback.store.log import Log, Removal, State, Store, Total, owner_digest
from spamodds.feedback.store.places import Place, connect

__all__ = ["Log", "Place", "Removal", "State", "Store", "Total", "connect", "owner_digest"]
