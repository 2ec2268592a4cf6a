"""The Python API: all that the tasks do, as methods of one class."""

from mssql_lineage.api.mapping import MappingMethods
from mssql_lineage.api.publish import PublishMethods
from mssql_lineage.api.review import ReviewMethods
from mssql_lineage.api.tagged import TaggedMethods
from mssql_lineage.api.upkeep import UpkeepMethods


class Lineage(ReviewMethods, UpkeepMethods, TaggedMethods, MappingMethods, PublishMethods):
    """A store of lineage. Each call opens and closes it, so there is nothing to clean up."""
