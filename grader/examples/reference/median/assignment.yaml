title: The median
files: [median.py]                        # the code that students hand in
limits: {cpu_seconds: 2, memory_mb: 512}  # for each test
questions:
  - {id: q1, title: The median of a list, marks: 10}
