"""Derive the table of ProcTHOR's asset types and sizes.

pip download --no-deps procthor==0.0.1.dev2
python dev/procthor_assets.py procthor-0.0.1.dev2-py3-none-any.whl > datagen/world/sources/procthor/assets.csv
"""

import csv
import json
import sys
import zipfile

ATTRIBUTION = "# Figures from asset-database.json of procthor 0.0.1.dev2, by the Allen Institute for AI (Apache-2.0)."


def main(wheel_path: str) -> None:
    """Print the asset table of the ProcTHOR wheel at `wheel_path` to stdout, as CSV."""
    with zipfile.ZipFile(wheel_path) as archive:
        database = json.loads(archive.read("procthor/databases/asset-database.json"))
    print(ATTRIBUTION)
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["asset", "type", "depth_mm", "width_mm", "height_mm"])
    for asset_type, assets in sorted(database.items()):
        for asset in assets:
            size_mm = [round(1000 * asset["boundingBox"][axis]) for axis in "zxy"]
            writer.writerow([asset["assetId"], asset_type, *size_mm])


if __name__ == "__main__":
    main(sys.argv[1])
