"""The result of checking documents, in each of its forms."""

from symbolic.reports.data import Data, as_data, as_sarif
from symbolic.reports.findings import Findings
from symbolic.reports.terminal import as_text


class Report(Findings):
    """The steps of one or more documents.

    It is truthy only when everything was read, and each step is proved or is a definition.
    """

    def text(self, everything: bool = False, strict: bool = False) -> str:
        """The refutations, then the other steps by cause. `strict` lists each that is not proved."""
        return as_text(self, everything, strict)

    __repr__ = text

    def data(self) -> Data:
        return as_data(self)

    def sarif(self, everything: bool = False, strict: bool = False) -> Data:
        return as_sarif(self, everything, strict)

    def html(self) -> str:
        """A page that needs no other file, and runs no script."""
        from symbolic.reports.page import as_page

        return as_page(self)

    def _repr_html_(self) -> str:
        from symbolic.reports.page import as_cell

        return as_cell(self)
