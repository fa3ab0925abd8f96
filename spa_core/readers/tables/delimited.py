"""CSV, TSV and other text tables: the format of last resort."""

from collections.abc import Sequence

from ..afm.asylum import separation_pulls
from ..afm.workshop import workshop_pulls
from ..core.files import InputFile, stem
from ..core.raw_pull import Format, Options, RawPull, Settings
from .table import text_table
from .tabular import read_tables


def _read(files: Sequence[InputFile], settings: Settings, options: Options) -> list[RawPull]:
    (file,) = files
    table = text_table(stem(file.name), file.name, file.data)
    exported = [] if options.columns else workshop_pulls(table)
    return exported or separation_pulls(table) or read_tables([table], options)


FORMAT = Format(name="table", recognise=lambda head: True, read=_read)
