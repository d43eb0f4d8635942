"""The fixed headers between the worker's `Session` and the sandbox's supervisor."""

from _struct import Struct

# What to do before a request is passed on to the student's process.
CONTINUE, NEW_PROCESS, NEW_LIMIT = range(3)

# That step, the CPU limit, the CPU credit, and the length of the payload that follows.
REQUEST = Struct("<BddI")

# "spoilt" means that only a new sandbox will do.
STATUSES = ("ok", "timeout", "memory", "crashed", "spoilt")

# The status's index, CPU seconds, MB, and the lengths of the output and the payload that follow.
REPLY = Struct("<BdIII")

# Why an impatient load ended.
GAVE_UP = "has a slow demo"
# What the code did, when bytes arrive that are no message.
NONSENSE = "wrote to the grader's channel"
