"""How Otter and nbgrader mark what students must not see. What bears such a mark is not released."""

import re

ADVICE = (
    "is how Otter or nbgrader marks what students do not get, and Fairmark would release it. "
    "Delete what it marks, or put that between `# BEGIN SOLUTION` and `# END SOLUTION`. "
    "`fairmark import` does this for a whole source notebook."
)

_SURE = re.compile(r"""(?mx)
    \b(?:BEGIN|END)[ _-]*(?:HIDDEN(?:[ _-]*TESTS?)?|MARK(?:ING)?[ _-]*SCHEME)
  | \#[ ]*(?:BEGIN|END)[ ]?(?:PROMPT|IGNORE|TEST[ ]CONFIG)\b
  | (?:BEGIN[ ])?SOLUTION[ ]NO[ ]PROMPT
  | \#[ ]*(?:ASSIGNMENT[ ]CONFIG|(?:HASHED[ ])?AUTOTEST\b)
  | \#[ ]*(?:SOLUTION|SEED|IGNORE|HIDDEN(?:[ ]TESTS?)?)(?=[ \t\#]*+$)
  | ^[ \t\#]*+(?:BEGIN|END)[ ](?:TESTS|QUESTION|ASSIGNMENT)(?=[ \t]*$)
  | ^(?:\*\*|<strong>)SOLUTION:?(?:\*\*|</strong>)
  | @test_case\([^()@\n]*hidden[ ]*=[ ]*True
""")
# Otter reads these in any case. In prose or data they could be a heading, so they count only in code.
_IN_CODE = re.compile(r"""(?ix) ^[ \t]*+(?:
    \#++[ ]*+(?:hidden(?:[ ]tests?)?|ignore)(?=[ \t\#]*+$)
  | \#++[ ]*+(?:begin|end)[ ](?:hidden[ ]tests?|mark[ ]scheme|prompt|ignore)(?=[ \t\#]*+$)
  | ['"]hidden['"]:[ ]True(?=,?$)
)""")
_SOLUTION_TAGS = ("solution", "otter_assign_solution_cell")


def foreign_marker(line: str, is_code: bool = True) -> str | None:
    """The marker that this line holds, if any."""
    found = _SURE.search(line) or (is_code and _IN_CODE.search(line))
    return found[0].strip() if found else None


def foreign_metadata(metadata: object) -> str | None:
    """What says, in a notebook cell's metadata, that the whole cell is a solution."""
    match metadata:
        case {"nbgrader": {"solution": True}}:
            return "nbgrader: {solution: true}"
        case {"tags": [*tags]}:
            return next((f"tags: [{tag}]" for tag in tags if tag in _SOLUTION_TAGS), None)
    return None
