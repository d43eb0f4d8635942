"""Classroom 50 runs this in the student's checkout. It uses its own tests, never the student's copies."""

import subprocess
import sys
from pathlib import Path

result = Path("result.json")
result.unlink(missing_ok=True)
check = Path(__file__).with_name("check.py")
status = subprocess.call([sys.executable, check, ".", "--classroom50", result])
if status not in (0, 1):  # failed tests are a result; a fault of ours is an error, and never a score
    result.unlink(missing_ok=True)
sys.exit(0 if result.exists() else 1)
