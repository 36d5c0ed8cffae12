"""Runs exported models in other tools, and compares them with galvo's own runs."""

import argparse
import importlib
import sys
from pathlib import Path

KINDS = ["fmu", "c", "modelica"]
NETLISTS = Path(__file__).parents[2] / "netlists"


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/try-exports", description=__doc__)
    parser.add_argument("--galvo", type=Path, required=True, help="the program to export with")
    parser.add_argument("words", nargs="*", help=f"of {', '.join(KINDS)}, and files of models")
    options = parser.parse_args()
    kinds = [word for word in options.words if word in KINDS] or KINDS
    models = [Path(word).resolve() for word in options.words if word not in KINDS]
    if missing := [model for model in models if not model.is_file()]:
        parser.error(f"{missing[0].name} is neither a kind of export nor a file")
    models = models or sorted(file for file in NETLISTS.iterdir() if file.is_file())
    modules = [importlib.import_module(f"exports.{kind}") for kind in kinds]
    statuses = [module.main(options.galvo, models) for module in modules]
    return int(any(statuses))


if __name__ == "__main__":
    sys.exit(main())
