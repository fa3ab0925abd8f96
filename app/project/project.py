"""Everything that the user has done, as frozen plain data. All else is computed from it."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from spa_core import NUCLEIC_ACID, Polymer, Source
from spa_core.curves import CurveEdits
from spa_core.readers import Constants, InputFile

from .pooling import Pooling
from .saved import typed
from .screening import ScreeningChoices
from .settings import Display, Settings


@dataclass(frozen=True, kw_only=True)
class ReadOptions(Constants):
    """The keywords of `spa_core.read`."""

    columns: Mapping[str, Any] | None = None

    @property
    def timing(self) -> tuple[object, ...]:
        """What decides which rows make each curve, and their times."""
        return self.speed, self.sample_rate, self.columns, self.origin

    def with_the_files_own(self, source: Source) -> "ReadOptions":
        """Without the corrections, but with what the file cannot be read without."""
        return replace(
            self,
            spring_constant=None if source.stated_spring_constant else self.spring_constant,
            sensitivity=None if source.stated_sensitivity else self.sensitivity,
            temperature=None,
        )

    def force_ratio(self, earlier: "ReadOptions", source: Source | None) -> float:
        """The force under these options over that under `earlier`; 0 if that cannot be told."""
        if (self.spring_constant, self.sensitivity) == (
            earlier.spring_constant,
            earlier.sensitivity,
        ):
            return 1.0
        if source is None:
            return 0.0
        now, before = self._gain(source), earlier._gain(source)
        return now / before if before else 0.0

    def _gain(self, source: Source) -> float:
        if not source.from_deflection:
            return 1.0
        stiffness = self.spring_constant or source.stated_spring_constant or 0.0
        sensitivity = self.sensitivity or source.stated_sensitivity or 0.0
        return stiffness * sensitivity if source.sensitivity else stiffness


@dataclass(frozen=True)
class Provenance:
    """Whose data an upload holds. Curves are pooled only with others of the same provenance."""

    kind: Literal["own", "demo", "earlier", "copy"] = "own"
    """An earlier copy keeps the user's corrections when a project brings others for that file."""
    description: str = ""
    """What a demo's data are."""

    @property
    def note(self) -> str:
        """A sentence for whoever reads the results; empty for the user's own data."""
        return _EARLIER_NOTE if self.kind == "earlier" else self.description


OWN, EARLIER = Provenance(), Provenance("earlier")
COPY = Provenance("copy", "The project holds these same data under another name too.")
_EARLIER_NOTE = (
    "This is the curve as you had it before a project with other corrections was opened."
)


@dataclass(frozen=True, kw_only=True)
class Upload:
    """Files that are read together: one curve, one map, or the parts of one MD run."""

    files: tuple[InputFile, ...] = field(repr=False)
    checksums: tuple[str, ...]
    options: ReadOptions = ReadOptions()
    provenance: Provenance = OWN
    removed: frozenset[int] = frozenset()
    """Which of its curves the user has removed, counted from 0 as `spa_core.read` gives them."""

    @classmethod
    def of(cls, files: tuple[InputFile, ...], **fields: Any) -> "Upload":
        checksums = tuple(hashlib.sha256(file.data).hexdigest() for file in files)
        return cls(files=files, checksums=checksums, **fields)

    @cached_property
    def key(self) -> str:
        return key_of((file.name for file in self.files), self.checksums)

    @property
    def name(self) -> str:
        return self.files[0].name


@dataclass(frozen=True, kw_only=True)
class Selection:
    """A curve, and in it a tooth or a range of time; with neither, its default tooth."""

    curve: str = ""
    """A `curve_key`, or the key of an upload that gave no curve."""
    tooth_at: float | None = None
    """A time within the tooth. Unlike its number, this survives the editing of other teeth."""
    time_range: tuple[float, float] | None = None


def key_of(names: Iterable[str], checksums: Iterable[str]) -> str:
    """Of an upload. It is the same for the same names and contents, on any machine."""
    identity = sorted(zip(names, checksums, strict=True))
    return hashlib.sha256(ascii(identity).encode()).hexdigest()[:16]


def curve_key(upload_key: str, index: int) -> str:
    return f"{upload_key}/{index}"


def upload_key(key: str) -> str:
    return key.partition("/")[0]


def _without_curves(upload: Upload, indices: set[int] | None) -> Upload:
    return replace(upload, removed=upload.removed | indices) if indices else upload


@dataclass(frozen=True, kw_only=True)
class Project:
    uploads: tuple[Upload, ...] = ()
    edits: Mapping[str, CurveEdits] = field(default_factory=dict)
    """By `curve_key`."""
    selection: Selection = Selection()
    settings: Settings = field(default_factory=Settings)
    display: Display = field(default_factory=Display)
    pooling: Pooling = field(default_factory=Pooling)
    screening: ScreeningChoices = field(default_factory=ScreeningChoices)
    polymer: Polymer = field(default_factory=Polymer)
    tweezers_polymer: Polymer = NUCLEIC_ACID
    """What a rip releases. Sweeps of optical tweezers have this in place of `polymer`."""

    def polymer_for(self, origin: str) -> Polymer:
        return self.tweezers_polymer if origin == "tweezers" else self.polymer

    def without(self, keys: set[str]) -> "Project":
        """Drop the uploads and the single curves with these keys, and their edits."""

        def keeps(key: str) -> bool:
            return key not in keys and upload_key(key) not in keys

        curves: dict[str, set[int]] = {}
        for upload, _, index in (key.partition("/") for key in keys if "/" in key):
            curves.setdefault(upload, set()).add(int(index))
        kept = {
            name: {key: value for key, value in by_curve.items() if keeps(key)}
            for name, by_curve in self.by_curve.items()
        }
        return replace(
            self.with_by_curve(kept),
            uploads=tuple(
                _without_curves(u, curves.get(u.key)) for u in self.uploads if keeps(u.key)
            ),
        )

    def handed_on(self, successors: Mapping[str, str]) -> "Project":
        """Drop the uploads with these keys. Their edits go to the keys they map to, unless ""."""

        def moved(by_curve: Mapping[str, Any]) -> dict[str, Any]:
            heirs = ((successors.get(old := upload_key(key), old), old, key) for key in by_curve)
            return {new + key.removeprefix(old): by_curve[key] for new, old, key in heirs if new}

        return replace(
            self.with_by_curve({name: moved(kept) for name, kept in self.by_curve.items()}),
            uploads=tuple(upload for upload in self.uploads if upload.key not in successors),
        )

    @property
    def by_curve(self) -> dict[str, Mapping[str, Any]]:
        """Every kind of choice that is kept by `curve_key`, by the name of its field."""
        return {"edits": self.edits, "decisions": self.screening.decisions, **vars(self.pooling)}

    def with_by_curve(self, choices: Mapping[str, Any]) -> "Project":
        """With all of `by_curve` replaced."""
        pooling = Pooling(**{name: choices[name] for name in vars(self.pooling)})
        screening = replace(self.screening, decisions=choices["decisions"])
        return replace(self, edits=choices["edits"], pooling=pooling, screening=screening)

    @property
    def holds_work(self) -> bool:
        """Whether there is more in it than demos and settings."""
        own = any(upload.provenance.kind != "demo" for upload in self.uploads)
        return own or any(self.by_curve.values())

    def with_options(self, options: Mapping[str, ReadOptions]) -> "Project":
        """New read options, by upload key. Edits made on another clock no longer apply."""
        uploads = tuple(
            replace(upload, options=options[upload.key]) if upload.key in options else upload
            for upload in self.uploads
        )
        retimed = {
            old.key
            for old, new in zip(self.uploads, uploads, strict=True)
            if old.options.timing != new.options.timing
        }
        selection = self.selection
        if upload_key(selection.curve) in retimed:
            selection = Selection(curve=selection.curve)
        kept = self.without(retimed)
        pooling = replace(self.pooling, excluded=kept.pooling.excluded)
        return replace(
            self, uploads=uploads, edits=kept.edits, selection=selection, pooling=pooling
        )

    def to_json(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        """A description that `json.dumps` takes, and the files' contents by checksum."""
        uploads = []
        contents: dict[str, bytes] = {}
        for upload in self.uploads:
            uploads.append(
                {
                    "names": [file.name for file in upload.files],
                    "checksums": list(upload.checksums),
                    "options": asdict(upload.options),
                    "provenance": asdict(upload.provenance),
                    "removed": sorted(upload.removed),
                }
            )
            contents.update(zip(upload.checksums, (f.data for f in upload.files), strict=True))
        return asdict(replace(self, uploads=())) | {"uploads": uploads}, contents

    @classmethod
    def from_json(cls, description: Mapping[str, Any], contents: Mapping[str, bytes]) -> "Project":
        uploads = tuple(
            Upload.of(
                tuple(
                    InputFile(str(name), contents[checksum])
                    for name, checksum in zip(upload["names"], upload["checksums"], strict=True)
                ),
                options=typed(ReadOptions, upload.get("options", {})),
                provenance=typed(Provenance, upload.get("provenance", {})),
                removed=typed(frozenset[int], upload.get("removed", [])),
            )
            for upload in description["uploads"]
        )
        return replace(typed(cls, {**description, "uploads": ()}), uploads=uploads)
