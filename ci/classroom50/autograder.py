"""Classroom 50 runs this in the student's checkout. It uses its own tests, never the student's copies."""

import subprocess
import sys
from pathlib import Path

result = Path("result.json")
result.unlink(missing_ok=True)
subprocess.run(
    [sys.executable, Path(__file__).with_name("check.py"), ".", "--classroom50", result], check=False
)
sys.exit(0 if result.exists() else 1)  # failed tests are a result; only a fault of ours is an error
