"""Every file that can be made of one fit, or of a population, by its name."""

import io
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from ..content.methods import fit_methods, population_methods
from ..content.tables.offered import (
    ENERGY_TABLES,
    FIT_TABLES,
    FOLDING_TABLES,
    KINETICS_TABLES,
    POPULATION_TABLES,
    TableKind,
)
from ..project.project import Upload
from ..render.print import FORMATS
from ..render.spreadsheets import to_csv, to_xlsx
from .pictures import offered_figures, printable_figures
from .report import population_report, report, topic_report
from .script import (
    bundle_path,
    energy_script,
    fit_script,
    folding_script,
    kinetics_script,
    population_script,
)

TABLE_FORMATS = ("csv", "xlsx")


@dataclass(frozen=True, kw_only=True)
class Catalogue:
    tables: Mapping[str, TableKind]
    script: Callable[..., str]
    report: Callable[[Any], bytes] = topic_report
    methods: Callable[[Any], str] = attrgetter("methods")

    def file(self, results: Any, name: str) -> bytes:
        """`name` is like windows.csv, force.svg, tables.xlsx, report.html or script.py."""
        key, _, ending = name.partition(".")
        if name == "report.html":
            return self.report(results)
        if name == "script.py":
            return self.script(results).encode()
        if name == "tables.xlsx":
            return to_xlsx([kind.make(results) for kind in offered(self.tables, results).values()])
        if ending in TABLE_FORMATS:
            sheet = self.tables[key].make(results)
            return to_csv(sheet) if ending == "csv" else to_xlsx([sheet])
        return printable_figures(results)[key].render([ending])[ending]

    def bundle(self, results: Any, uploads: Iterable[Upload]) -> bytes:
        """A zip of everything, with the raw data that its script reads."""
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, data in self._everything(results, uploads):
                archive.writestr(f"{results.stem}/{name}", data)
        return stream.getvalue()

    def _everything(self, results: Any, uploads: Iterable[Upload]) -> Iterator[tuple[str, bytes]]:
        for key, figure in offered_figures(results).items():
            for ending, data in figure.render(FORMATS).items():
                yield f"figures/{key}.{ending}", data
        yield "report.html", self.report(results)
        yield "methods.txt", self.methods(results).encode()
        yield "script.py", self.script(results, bundled=True).encode()
        sheets = [kind.make(results) for kind in offered(self.tables, results).values()]
        yield "tables.xlsx", to_xlsx(sheets)
        yield from ((f"tables/{sheet.name}.csv", to_csv(sheet)) for sheet in sheets)
        needed = results.checksums
        for upload in uploads:
            for file, checksum in zip(upload.files, upload.checksums, strict=True):
                if checksum in needed:
                    needed.remove(checksum)
                    yield bundle_path(file.name, checksum), file.data


def offered(among: Mapping[str, Any], results: Any) -> dict[str, Any]:
    return {key: kind for key, kind in among.items() if kind.offered(results)}


FIT = Catalogue(
    tables=FIT_TABLES,
    report=report,
    script=fit_script,
    methods=fit_methods,
)
POPULATION = Catalogue(
    tables=POPULATION_TABLES,
    report=population_report,
    script=population_script,
    methods=population_methods,
)
KINETICS = Catalogue(tables=KINETICS_TABLES, script=kinetics_script)
FOLDING = Catalogue(tables=FOLDING_TABLES, script=folding_script)
ENERGY = Catalogue(tables=ENERGY_TABLES, script=energy_script)
