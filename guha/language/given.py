"""The catalog for rules that are given, so that a procedure has nothing to resolve."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

from guha.data.catalog import Catalog
from guha.language.cedent import CedentSpace


class GivenCatalog(Catalog):
    """Its attributes are those of the spaces. They keep their categories, whatever the table holds."""

    def __init__(self, catalog: Catalog, spaces: Mapping[str, CedentSpace]) -> None:
        vars(self).update(vars(catalog))  # with the bit strings that it has made
        self.spaces = spaces
        attributes = dict.fromkeys(attribute for space in spaces.values() for attribute in space.attributes)
        with ThreadPoolExecutor(self._threads) as pool:
            list(pool.map(self.bit_strings, attributes))
