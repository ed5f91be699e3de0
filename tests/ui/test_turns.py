import threading

import pytest

from metricviz.ui.turns import Line

PATIENCE = 30  # only a failing test waits this long


def join(line, work):
    """Start a visitor, and return once it stands in the line."""
    before = line._last

    def visit():
        with line.turn():
            work()

    visitor = threading.Thread(target=visit, daemon=True)
    visitor.start()
    while line._last is before:
        visitor.join(0.001)
    return visitor


def test_visitors_wait_and_are_served_in_the_order_of_arrival():
    line, served = Line(longest_turn=PATIENCE), []
    with line.turn():
        visitors = [join(line, lambda n=n: served.append(n)) for n in range(20)]
        assert served == []
    for visitor in visitors:
        visitor.join(PATIENCE)
    assert served == list(range(20))


def test_a_slow_page_does_not_hold_up_the_next():
    line, served = Line(longest_turn=0.01), threading.Event()
    with line.turn():
        join(line, served.set)
        assert served.wait(PATIENCE)


def test_a_page_that_fails_ends_its_turn():
    line, served = Line(longest_turn=2 * PATIENCE), threading.Event()
    with pytest.raises(ZeroDivisionError), line.turn():
        join(line, served.set)
        raise ZeroDivisionError
    assert served.wait(PATIENCE)
