#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image.
set -euo pipefail
umask 022 # the student's code runs as another user, who must be able to read the packages

export DEBIAN_FRONTEND=noninteractive
apt-get update
for python in "python$(cat /autograder/source/python-version)" python3.11 python3; do
  if apt-get install -y --no-install-recommends "$python-venv"; then break; fi
done
"/usr/bin/$python" -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Choose a base image with Python 3.11 or later.")'
"/usr/bin/$python" -m venv /opt/fairmark
/opt/fairmark/bin/python -m pip install --no-cache-dir -r /autograder/source/requirements.txt
/opt/fairmark/bin/python -m compileall -q /autograder/source/grader
