#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image. Anything amiss stops the build, and costs no student.
set -euo pipefail
umask 022 # the student's code runs as another user, who must be able to read the packages
source=$(cd "$(dirname "$0")" && pwd)
home=${FAIRMARK_PREFIX:-/opt/fairmark}
wanted=$(cat "$source/python-version")

stop() {
  echo "Fairmark: $1" >&2
  exit 1
}

mapfile -t packages <"$source/apt.txt"
python3 -m pip --version >/dev/null 2>&1 || packages+=(python3-pip)
if [ ${#packages[@]} -gt 0 ]; then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ca-certificates "${packages[@]}" ||
    stop "apt could not install ${packages[*]}. Choose a base image that has them."
fi

# The base image seldom has the course's Python. uv uses it if it is there, and otherwise downloads it.
python3 -m pip install --quiet --no-cache-dir --target "$home-uv" uv
uv="$home-uv/bin/uv"
export UV_PYTHON_INSTALL_DIR="$home-python" UV_NO_CACHE=1
"$uv" venv --python "$wanted" "$home" ||
  stop "Python $wanted could not be had, and another might give other marks. Choose a base image that has it."
"$uv" pip install --python "$home" --compile-bytecode -r "$source/requirements.txt" -c "$source/constraints.txt" ||
  stop "The packages could not be installed at the course's versions. Correct constraints.txt in the zip."
"$home/bin/python" -m compileall -q "$source/grader"

"$home/bin/python" "$source/run_autograder" --try-reference ||
  stop "The reference does not get full marks in this image, so students would not either."
