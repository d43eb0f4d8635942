"""Check your work: `python check.py`. For more, `python check.py --help`.

The first run installs what it needs from PyPI into .venv, in this folder.
"""

import os
import sys
from contextlib import suppress

HERE = os.path.dirname(os.path.abspath(__file__))
KIT = os.path.join(HERE, ".precheck")
NEEDED = os.path.join(KIT, "requirements.txt")
VERIFIED = os.path.join(KIT, "__pycache__", "verified.txt")
VENV = os.path.join(HERE, ".venv")
PYTHON = os.path.join(VENV, *(("Scripts", "python.exe") if os.name == "nt" else ("bin", "python")))
STAMP = os.path.join(VENV, "precheck-installed.txt")
ONLY_READ = "ipython>="  # it is never imported, so the many packages that it requires are left out
NO_PACKAGES = "The packages could not be installed. Check your network, and run this again."
sys.path[0] = KIT  # in place of this folder, where a file such as random.py would hide Python's own


def stop(message: str) -> None:
    print(message, file=sys.stderr)
    sys.exit(2)


def read(path: str) -> str:
    if not os.path.exists(path):
        return ""
    with open(path, encoding="utf-8") as file:
        return file.read()


def has_everything() -> bool:
    """Whether this Python will do as it is, as it may in a lab with no network."""
    # Installing or removing a package changes its folder's time, so a yes holds until then.
    state = repr([read(NEEDED), *((p, os.path.getmtime(p)) for p in sys.path[1:] if os.path.isdir(p))])
    if read(VERIFIED) == state:
        return True
    try:
        from importlib.metadata import version

        from packaging.requirements import Requirement

        if not all(version(r.name) in r.specifier for r in map(Requirement, read(NEEDED).split())):
            return False
    except ImportError:
        return False
    with suppress(OSError):
        os.makedirs(os.path.dirname(VERIFIED), exist_ok=True)
        with open(VERIFIED, "w", encoding="utf-8") as file:
            file.write(state)
    return True


def set_up() -> None:
    from subprocess import DEVNULL, call

    print("Installing what the pre-check needs into .venv. This happens once.", file=sys.stderr)
    usable = os.path.exists(PYTHON) and not call([PYTHON, "-Im", "pip", "-V"], stdout=DEVNULL, stderr=DEVNULL)
    if not usable and call([sys.executable, "-Im", "venv", VENV]):
        stop("Python could not make .venv. On Debian or Ubuntu: sudo apt install python3-venv")
    if call([PYTHON, "-Ic", "import sys; sys.exit(sys.version_info < (3, 11))"]):
        stop("The .venv in this folder has a Python older than 3.11. Remove it, and run this again.")
    pip = [PYTHON, "-Im", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-warn-conflicts"]
    bare = [line for line in read(NEEDED).split() if line.startswith(ONLY_READ)]
    whole = [line for line in read(NEEDED).split() if line not in bare]
    if call([*pip, "--no-deps", *bare]):
        stop(NO_PACKAGES)
    if call([*pip, "--only-binary", ":all:", *whole]):
        print("Trying again, with whichever versions suit this Python.", file=sys.stderr)
        if call([*pip, "--prefer-binary", *(line.split("==")[0] for line in whole)]):
            stop(NO_PACKAGES)
    extras = read(os.path.join(KIT, "extras.txt")).split()
    if extras and not os.environ.get("CI") and call([*pip, "--prefer-binary", *extras]):
        print("The pre-check will work, but your own runs may need: " + " ".join(extras), file=sys.stderr)
    with open(STAMP, "w", encoding="utf-8") as file:
        file.write(read(NEEDED))


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        stop("This needs Python 3.11 or later, and yours is " + sys.version.split()[0] + ".")
    if not os.path.exists(NEEDED):
        stop("The hidden folder .precheck is missing. Copy it here from the handout, and commit it too.")
    is_ready = read(STAMP) == read(NEEDED) and os.path.exists(PYTHON)
    if (os.path.realpath(sys.prefix) == os.path.realpath(VENV)) if is_ready else has_everything():
        try:
            from grader.client.main import main as run
        except Exception as error:
            stop("The pre-check is damaged (" + repr(error) + "). Copy .precheck from the handout again.")
        sys.exit(run(HERE, sys.argv[1:]))
    if not is_ready:
        set_up()
    # Going straight to the pre-check means that a damaged .venv cannot send us round in circles.
    start = "import sys; sys.path[0] = sys.argv[1]; from grader.client.main import main; "
    command = [PYTHON, "-c", start + "sys.exit(main(sys.argv[2], sys.argv[3:]))", KIT, HERE, *sys.argv[1:]]
    if os.name == "posix":
        os.execv(PYTHON, command)
    from subprocess import call

    sys.exit(call(command))


if __name__ == "__main__":
    main()
