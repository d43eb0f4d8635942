"""What students run in a handout: check, pack, submit and update.

A handout needs no Fairmark installed: it carries the files in SHIPPED, and installs LIBRARIES from PyPI.
"""

# Patterns on paths below grader/. The pre-check uses grading's own judge and loader, so those go along.
SHIPPED = (
    "__init__.py",
    "errors.py",
    "files.py",
    "own_files.py",
    "text.py",
    "client/*",
    "course/*",
    "judge/*",
    "python/*",
    "intake/__init__.py",
    "intake/archives.py",
    "intake/entries.py",
    "intake/file_names.py",
    "intake/matching.py",
    "intake/missing_answers.py",
    "intake/reading.py",
    "intake/sources.py",
    "intake/submission.py",
    "reports/__init__.py",
    "reports/junit.py",
    "reports/plain.py",
    "reports/saving.py",
    "sandbox/__init__.py",
    "sandbox/channel.py",
    "sandbox/errors.py",
    "sandbox/local.py",
)
# Within those, what only staff need.
STAFF_ONLY = (
    "course/*markers.py",
    "course/python_code.py",
    "course/reading.py",
    "course/schedule.py",
    "course/skeleton.py",
    "course/sources.py",
    "course/stand_ins.py",
    "judge/student_tests*",
    "python/image*",
)
# From PyPI. pytest comes too, in the version that the instructor has.
LIBRARIES = (
    "charset-normalizer>=3.4",
    "ipython>=8.20",  # two of its files are read, so check.py installs none of what it requires
    "junit-xml==1.9",
    "msgspec>=0.19",
    "packaging>=24",
    "psutil>=6",
)
