import signal
from concurrent.futures import ThreadPoolExecutor

from ruisui.interrupts import uninterrupted


def test_ctrl_c_waits_for_the_end_of_the_block():
    events = []
    before = signal.signal(signal.SIGINT, lambda *_: events.append("Ctrl-C"))
    try:
        with uninterrupted():
            signal.raise_signal(signal.SIGINT)
            events.append("work")
    finally:
        signal.signal(signal.SIGINT, before)
    assert events == ["work", "Ctrl-C"]


def test_it_works_outside_the_main_thread():
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(uninterrupted()(abs), -1).result() == 1
