from grader.workers.queue import Queue, Ticket


def drain(queue, count):
    order = []
    for _ in range(count):
        order.append((ticket := queue.take()).attempt)
        queue.done(ticket)
    return order


def test_one_student_cannot_starve_the_rest():
    queue = Queue()
    queue.add(Ticket(n, "toy", "keen", True) for n in (1, 2, 3, 4))
    queue.add([Ticket(5, "toy", "ada", True), Ticket(6, "other", "ben", True)])
    assert [queue.ahead_of(n) for n in (4, 5, 6, 7)] == [0, 1, 2, None]
    assert drain(queue, 6) == [4, 5, 6, 3, 2, 1]


def test_a_student_has_one_attempt_running_and_a_scan_does_not_repeat_it():
    queue, tickets = Queue(), [Ticket(1, "toy", "keen", True), Ticket(2, "toy", "keen", True)]
    queue.add(tickets)
    running = queue.take()
    queue.add([*tickets, Ticket(3, "toy", "ada", True)])
    assert queue.take().attempt == 3
    queue.done(running)
    assert drain(queue, 1) == [1]
    assert queue.ahead_of(2) is None


def test_new_work_goes_before_a_regrade():
    queue = Queue()
    queue.add(Ticket(n, "toy", f"s{n}", False) for n in range(50))
    queue.add([Ticket(50, "toy", "ada", True)])
    assert drain(queue, 1) == [50]
