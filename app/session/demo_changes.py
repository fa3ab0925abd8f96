"""What the user has done to a demo's curves, in a form that fits into a link."""

import base64
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import msgspec

from spa_core import CurveEdits, InputError

from ..project.pooling import Pooling
from ..project.project import Project, ReadOptions, Upload, upload_key
from ..project.saved import json_bytes, typed
from ..project.screening import ScreeningChoices

_MOST_BYTES = 200_000


@dataclass(frozen=True, kw_only=True)
class Changes:
    """An upload's key is replaced by its place in the demo, since simulated files can differ in
    their last digits from one machine to the next."""

    removed: tuple[str, ...] = ()
    options: Mapping[str, ReadOptions] = field(default_factory=dict)
    edits: Mapping[str, CurveEdits] = field(default_factory=dict)
    pooling: Pooling = field(default_factory=Pooling)
    screening: ScreeningChoices = field(default_factory=ScreeningChoices)

    @classmethod
    def of(cls, project: Project, demo: Sequence[Upload]) -> "Changes":
        present = {upload.key: upload.options for upload in project.uploads}
        places = {upload.key: str(place) for place, upload in enumerate(demo)}
        own = project.handed_on(dict.fromkeys(present, "") | places)
        return cls(
            removed=tuple(place for key, place in places.items() if key not in present),
            options={
                places[upload.key]: present[upload.key]
                for upload in demo
                if present.get(upload.key, upload.options) != upload.options
            },
            edits=own.edits,
            pooling=own.pooling,
            screening=ScreeningChoices(
                demo_rules=own.screening.demo_rules, decisions=own.screening.decisions
            ),
        )

    def applied_to(self, project: Project, demo: Sequence[Upload]) -> Project:
        """`project`, with the demo on top. Whatever else had been done to the demo is forgotten."""
        keys = {str(place): upload.key for place, upload in enumerate(demo)}
        changed, rest = self._by_curve.handed_on(keys).by_curve, project.without(set(keys.values()))
        joined: dict[str, Any] = {n: {**rest.by_curve[n], **changed[n]} for n in changed}
        uploads = (
            replace(upload, options=self.options.get(place, upload.options))
            for place, upload in zip(keys, demo, strict=True)
            if place not in self.removed
        )
        rest = replace(
            rest, screening=rest.screening.with_rules(self.screening.demo_rules, demo=True)
        )
        return replace(rest.with_by_curve(joined), uploads=(*uploads, *rest.uploads))

    def fits(self, demo: Sequence[Upload]) -> bool:
        """Whether it names nothing but the demo's uploads."""
        curves = (key for by_curve in self._by_curve.by_curve.values() for key in by_curve)
        named = {*self.removed, *self.options, *map(upload_key, curves)}
        return named <= set(map(str, range(len(demo))))

    @property
    def _by_curve(self) -> Project:
        return Project(edits=self.edits, pooling=self.pooling, screening=self.screening)

    def packed(self) -> str:
        text = msgspec.json.format(json_bytes(asdict(self)), indent=-1)
        return base64.urlsafe_b64encode(zlib.compress(text)).decode().rstrip("=")

    @classmethod
    def unpacked(cls, text: str) -> "Changes":
        unzip = zlib.decompressobj()
        try:
            data = unzip.decompress(base64.urlsafe_b64decode(text + "=="), _MOST_BYTES)
            if not unzip.eof:
                raise ValueError("it does not end")
            return typed(cls, msgspec.json.decode(data))
        except (ValueError, zlib.error, RecursionError) as error:
            raise InputError("“changes” is cut short or damaged") from error
