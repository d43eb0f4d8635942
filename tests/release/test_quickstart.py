"""The quick start, done as it is written. CI installs Fairmark itself, so this begins at the second step."""

import csv
import os
import re
import subprocess
import sys

import pytest

from tests.support import ROOT

pytestmark = pytest.mark.docker
BLOCK = re.compile(r"(?ms)^(?:`([\w/.]+)`\n\n)?```(\w+)\n(.*?)^```$")


def test_its_commands_work_and_print_what_it_says(tmp_path):
    script = ["set -e", f'fairmark() {{ "{sys.executable}" "{ROOT}/cli.py" "$@"; }}']
    shown = []
    for path, language, text in BLOCK.findall((ROOT / "docs/quickstart.md").read_text().split("## 2.")[1]):
        if path:
            script.append(f"mkdir -p $(dirname {path}); cat >{path} <<'END'\n{text}END")
        elif language == "sh":
            script.append(text)
        else:
            shown.append(text)
    environment = {name: value for name, value in os.environ.items() if name != "FAIRMARK_HOME"}
    done = subprocess.run(
        ["bash", "-c", "\n".join(script)], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert shown and all(text in done.stdout for text in shown)
    with (tmp_path / "my-course/reports/marks.csv").open(encoding="utf-8-sig") as file:
        assert {row["student"]: float(row["total"]) for row in csv.DictReader(file)} == {"ana": 10, "ben": 0}
    assert (tmp_path / "my-course/skeletons/rainfall/rainfall.ipynb").is_file()
