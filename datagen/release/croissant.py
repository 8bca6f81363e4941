"""Croissant 1.0 metadata (https://mlcommons.org/croissant/), which dataset search engines and loaders read."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from datagen.dataset.checksums import compute_file_digest
from datagen.dataset.field_docs import build_hf_features
from datagen.dataset.release_info import ReleaseInfo

_DESCRIPTION = (
    "A benchmark of robot memory. A simulated household robot follows spoken commands for several minutes, and is then "
    "asked for something that it cannot infer from what it sees at that moment."
)
_DATA_TYPES = {"bool": "sc:Boolean", "int64": "sc:Integer", "float64": "sc:Float", "string": "sc:Text"}
# The terms of the Croissant vocabulary that map to themselves in its JSON-LD context.
_PLAIN_TERMS = (
    "citeAs column equivalentProperty extract field fileObject fileProperty fileSet format includes isLiveDataset "
    "jsonPath key md5 parentField path recordSet references regex repeated replace samplingRate separator source "
    "subField transform"
)
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
} | {term: f"cr:{term}" for term in _PLAIN_TERMS.split()}


class RowFile(NamedTuple):
    name: str  # The name of its record set.
    path: str  # Relative to the release.
    model: type[BaseModel]


def build_croissant(root: Path, info: ReleaseInfo, row_files: Sequence[RowFile]) -> dict[str, Any]:
    """Return the metadata of the release at `root`, with one record set for each of `row_files`."""
    optional_values = {"license": info.license, "citeAs": info.citation}
    return {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": info.name,
        "description": _DESCRIPTION,
        "datePublished": info.built_at.partition("T")[0],
        **{key: value for key, value in optional_values.items() if value},
        "distribution": [_build_file_object(root, row_file.path) for row_file in row_files],
        "recordSet": [_build_record_set(row_file) for row_file in row_files],
    }


def _build_file_object(root: Path, path: str) -> dict[str, Any]:
    return {
        "@type": "cr:FileObject",
        "@id": path,
        "name": path,
        "contentUrl": path,
        "encodingFormat": "application/jsonlines",
        "sha256": compute_file_digest(root / path),
    }


def _build_record_set(row_file: RowFile) -> dict[str, Any]:
    """Return the record set of the scalar columns of `row_file`. The card declares the nested columns too."""
    fields = [
        {
            "@type": "cr:Field",
            "@id": f"{row_file.name}/{feature['name']}",
            "name": feature["name"],
            "dataType": _DATA_TYPES[feature["dtype"]],
            "source": {"fileObject": {"@id": row_file.path}, "extract": {"column": feature["name"]}},
        }
        for feature in build_hf_features(row_file.model)
        if "dtype" in feature
    ]
    return {"@type": "cr:RecordSet", "@id": row_file.name, "name": row_file.name, "field": fields}
