"""Package discovery. `conf/` and `tools/` are installed under prefixed names, so that they shadow no user package."""

from setuptools import find_packages, setup

PACKAGE_DIRECTORIES = {
    "datagen": "datagen",
    "resume_gen": "resume_gen",
    "routine_gen": "routine_gen",
    "rearrange_gen": "rearrange_gen",
    "datagen_conf": "conf",
    "datagen_tools": "tools",
}

setup(
    package_dir=PACKAGE_DIRECTORIES,
    packages=[
        *PACKAGE_DIRECTORIES,
        *(
            f"{name}.{subpackage}"
            for name, directory in PACKAGE_DIRECTORIES.items()
            for subpackage in find_packages(directory)
        ),
    ],
    package_data={name: ["**/*"] for name in PACKAGE_DIRECTORIES},
    exclude_package_data={"": ["*.pyc", "*.nbi", "*.nbc", "**/__pycache__/*"]},
    include_package_data=False,
)
