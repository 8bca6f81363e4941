"""`python -m datagen_tools` is the `datagen` command."""

from datagen_tools.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
