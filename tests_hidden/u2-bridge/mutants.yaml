- file: u2.py
  old: return self.time + h(self) < other.time + h(other)
  new: return self.time + h(self) <= other.time + h(other)
  reason: It only breaks ties between equal values of f another way.
- file: u2.py
  old: created, expanded = 1, 0
  new: created, expanded = 0, 0
  reason: The start may be counted as created or not, in search and in SMA*.
- file: u2.py
  old: "if key in closed or state.time > state.deadline:"
  new: "if key in closed or state.time >= state.deadline:"
  reason: A state that is no goal at the deadline is hopeless, so it may be dropped.
- file: u2.py
  old: most_crossings = initialState.deadline // min(initialState.walkers.values())
  new: most_crossings = initialState.deadline * min(initialState.walkers.values())
  reason: Any bound that is high enough will do. With no plan, IDS only gives up later.
- file: u2.py
  old: "for limit in range(most_crossings + 1):"
  new: "for limit in range(most_crossings + 2):"
  reason: Any bound that is high enough will do.
- file: u2.py
  old: return sum(slowest_first[::2])
  new: return sum(slowest_first[::3])
  reason: Every third walker gives a weaker heuristic that is still admissible, and still dominates h.
- file: u2.py
  old: "fits = state.depth + (1 if state.isGoal() else 2) <= memory  # its shortest conceivable plan"
  new: "fits = state.depth + (1 if state.isGoal() else 1) <= memory  # its shortest conceivable plan"
  reason: The dead end is found one level later. The state itself still fits, and none of its successors is kept.
- file: u2.py
  old: "def __init__(self, state: U2State, f: float, parent: Node | None = None, index: int = 0) -> None:"
  new: "def __init__(self, state: U2State, f: float, parent: Node | None = None, index: int = 1) -> None:"
  reason: Only the root takes the default, and its index is never read.
- file: u2.py
  old: "def __init__(self, state: U2State, f: float, parent: Node | None = None, index: int = 0) -> None:"
  new: "def __init__(self, state: U2State, f: float, parent: Node | None = None, index: int = -1) -> None:"
  reason: Only the root takes the default, and its index is never read.
