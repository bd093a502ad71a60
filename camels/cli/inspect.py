from typing import Any

import camels
from camels.cli import output
from camels.cli.options import DATA_OPTIONS, AsJson, Data, takes


@takes(DATA_OPTIONS)
def command(data: Data, as_json: AsJson = False, **options: Any) -> None:
    """Show what was read, what was dropped and why, and the features."""
    output.emit(camels.inspect(data, **options), as_json, _show)


def _show(report: output.Report) -> None:
    output.say(f"{output.what_was_read(report)}\nFingerprint: {report['fingerprint']}\n")
    features = ((name, f"{value:,}") for name, value in report["features"].items())
    output.table(["feature", "value"], features, "<>")
