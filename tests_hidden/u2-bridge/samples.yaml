# Right, in different styles.
- name: eager-tuples
  about: A frozen dataclass that prunes its successors, an early goal test, best times, tuples on the heap, and h2.
- name: textbook
  about: Lists everywhere, pruning by h, a sorted heap, a demo at the top level, and the textbook's SMA*.
- name: never-prunes
  about: Drops no late state. Its closed list of best times is what ends the search.
  edits:
    - {file: u2.py, old: "closed = set()", new: "closed = {}"}
    - {file: u2.py, old: "key = (state.left, state.flashlight, state.time)", new: "key = (state.left, state.flashlight)"}
    - {file: u2.py, old: "key in closed or state.time > state.deadline", new: "closed.get(key, inf) <= state.time"}
    - {file: u2.py, old: "closed.add(key)", new: "closed[key] = state.time"}
- name: wrapped-entries
  about: Closes states by depth too, and puts objects of its own on the heap.
  edits:
    - {file: u2.py, old: "state.flashlight, state.time)", new: "state.flashlight, state.time, state.depth)"}
    - {file: u2.py, old: "heappush(stateQueue, newState)", new: "heappush(stateQueue, Entry(newState.time + h(newState), newState))"}
    - {file: u2.py, old: "else queue.pop(0)\n", new: "else queue.pop(0)\n        state = getattr(state, 'item', state)\n"}
    - file: u2.py
      append: |
        from dataclasses import dataclass, field
        @dataclass(order=True)
        class Entry:
            f: int
            item: object = field(compare=False)

# Wrong.
- name: bono-escorts-everyone
  about: The obvious plan, which takes 19 minutes.
  edits:
    - {file: u2.py, old: '("Adam", "Larry"), ("Edge",), ("Bono", "Edge")]', new: '("Bono", "Adam"), ("Bono",), ("Bono", "Larry")]'}
  expect: {warmup: 0}
- name: under-seventeen
  about: Arriving at the deadline counts as late.
  edits:
    - {file: u2.py, old: "self.time <= self.deadline", new: "self.time < self.deadline"}
  expect: {state: 7}
  hint: exactly at the deadline
- name: only-the-band
  about: Takes the minutes from the constant.
  edits:
    - {file: u2.py, old: "max(self.walkers[name] for name in party)", new: "max(WALKERS[name] for name in party)"}
  expect: {state: 6}
  hint: from the state
- name: successors-change-the-state
  about: Moves the walkers in the state itself. The searches are right, and keep their marks.
  edits:
    - {file: u2.py, old: "left = self.left.symmetric", new: "left = self.left = self.left.symmetric"}
  expect: {state: 3}
  hint: Do not change or share
- name: always-seventeen
  about: The search drops states after 17 minutes, whatever the deadline.
  edits:
    - {file: u2.py, old: "state.time > state.deadline", new: "state.time > DEADLINE"}
  expect: {search: 3.5}
  hint: its own deadline
- name: closed-ignores-time
  about: Closes a position for good, though it may be reached again sooner.
  edits:
    - {file: u2.py, old: "key = (state.left, state.flashlight, state.time)", new: "key = (state.left, state.flashlight)"}
  expect: {search: 3.5}
  hint: at an earlier time
- name: closed-by-identity
  about: The closed list holds objects that are never equal, so it drops nothing.
  edits:
    - {file: u2.py, old: "key = (state.left, state.flashlight, state.time)", new: "key = state"}
  expect: {search: 4.25}
  hint: not equal unless you say so
- name: counts-dropped-states
  about: Counts every state taken from the queue as expanded.
  edits:
    - {file: u2.py, old: "closed.add(key)\n        expanded += 1\n", new: "closed.add(key)\n"}
    - {file: u2.py, old: "else queue.pop(0)\n", new: "else queue.pop(0)\n        expanded += 1\n"}
  expect: {search: 4.5}
  hint: not the states that you drop
- name: dfs-is-bfs
  about: DFS appends. Its plan is right, and its order is not.
  edits:
    - {file: u2.py, old: "SOLUTION\n    stateQueue.insert(0, newState)", new: "SOLUTION\n    stateQueue.append(newState)"}
  expect: {bfs_dfs: 2.5}
  hint: newest states
- name: limit-off-by-one
  about: DLS drops a state whose depth equals the limit.
  edits:
    - {file: u2.py, old: "newState.depth <= limit", new: "newState.depth < limit"}
  expect: {ids: 1.5}
  hint: depth == limit
- name: deepens-for-ever
  about: IDS never gives up.
  edits:
    - {file: u2.py, old: "range(most_crossings + 1)", new: "range(10**9)"}
  expect: {ids: 2.75}
  hint: pointless
- name: pops-the-heap-as-a-list
  about: Takes the front of A*'s heap with pop(0).
  edits:
    - {file: u2.py, old: "heapq.heappop(queue) if enqueue is AStar else queue.pop(0)", new: "queue.pop(0)"}
  expect: {astar: 2.5}
  hint: no longer a heap
- name: uniform-cost
  about: A* orders by time alone. Its plan is the fastest, all the same.
  edits:
    - {file: u2.py, old: "self.time + h(self) < other.time + h(other)", new: "self.time < other.time"}
  expect: {astar: 1.25}
  hint: not by either alone
- name: h2-overestimates
  about: h2 adds up everyone's minutes, and there is no SMA*.
  edits:
    - {file: u2.py, old: "sum(slowest_first[::2])", new: "sum(slowest_first)"}
    - {file: u2.py, append: "def SMAStar(initialState, memory):\n    raise NotImplementedError\n"}
  expect: {extra: 0}
  hint: check_heuristic.py h2
- name: sma-is-astar
  about: SMA* is A* with a check of the plan's length, and h2 is h.
  edits:
    - file: u2.py
      append: |
        h2 = h
        def SMAStar(initialState, memory):
            result = search(initialState, AStar)
            return result if result.goal and result.goal.depth < memory else result._replace(goal=None)
  expect: {extra: 1}
  hint: must really go
- name: goal-without-counts
  about: search returns the goal alone, and IDS passes it on. Only the tests of the counts charge for that.
  edits:
    - file: u2.py
      append: |
        counting_search = search
        def search(*args):
            return counting_search(*args).goal
        def IDS(start):
            rounds = (search(start, DLS, limit) for limit in range(start.deadline // min(start.walkers.values()) + 1))
            return next(filter(None, rounds), None)
  expect: {search: 4, ids: 2.5}
- name: bonus-on-a-wrong-h
  about: h is the fastest walker's time. The bonus builds on h, so it earns nothing.
  edits:
    - {file: u2.py, old: "max((state.walkers[name] for name in state.left), default=0)", new: "min((state.walkers[name] for name in state.left), default=0)"}
  expect: {astar: 0, extra: 0}
- name: own-representation
  about: Follows the original handout, with states of its own design. The tests cannot build them, so a person looks.
  expect: {warmup: review, state: review, search: review, bfs_dfs: review, ids: review, astar: review, extra: review}
- name: misspelt-name
  about: search misspells its closed list. The tests cannot see the rest of it, so a person looks.
  edits:
    - {file: u2.py, old: "closed.add(key)", new: "clsoed.add(key)"}
  expect: {search: review, bfs_dfs: review, ids: review, astar: review}
