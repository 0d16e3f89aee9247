"""Threads, signals and processes. What could hang or crash runs in a process of its own."""

import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import zoo

from inlay.demos import economy


def output_of(script):
    command = [
        sys.executable,
        "-c",
        "import os, signal, threading, zoo\n" + textwrap.dedent(script),
    ]
    return subprocess.check_output(command, text=True, timeout=120)


def test_other_threads_go_on_during_a_tick():
    # With this interval, a thread that waits for the GIL gets it only if it is given up.
    script = """
        import sys
        sys.setswitchinterval(1000)
        world = zoo.create(animals=100)
        threading.Thread(target=world.run, args=[2**60], daemon=True).start()
        print("went on", flush=True)
        os._exit(0)
    """
    assert output_of(script) == "went on\n"


def test_ctrl_c_stops_a_run_between_two_ticks():
    script = """
        world = zoo.create(animals=1)
        world.dt = 2**-20
        def interrupt():
            while world.tick == 0:
                pass
            os.kill(os.getpid(), signal.SIGINT)
        threading.Thread(target=interrupt).start()
        try:
            world.run(2**60)
        except KeyboardInterrupt:
            print(world.measure()["sum_x"] == min(world.tick, 2**24) * 2**-20)
    """
    assert output_of(script) == "True\n"


def test_ctrl_c_stops_a_statement():
    script = """
        world = zoo.create(animals=3)
        try:
            threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
            world.sql("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
                      "UPDATE Position SET x = (SELECT max(i) FROM n)")
        except KeyboardInterrupt:
            print(world.sql("SELECT sum(x) FROM Position").rows)
    """
    assert output_of(script) == "[(3.0,)]\n"


def test_the_interpreter_may_exit_while_a_daemon_thread_runs():
    script = """
        import time
        class SlowExit:
            def __del__(self, sleep=time.sleep):
                sleep(0.5)
        world = zoo.create(animals=100)
        threading.Thread(target=world.run, args=[2**60], daemon=True).start()
        slow = SlowExit()
        print("done")
    """
    assert output_of(script) == "done\n"


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_forked_process_runs_a_world_that_had_threads():
    script = """
        from inlay.demos import flock
        world = flock.create(birds=2000)
        world.threads = 2
        world.run(3)
        if os.fork() == 0:
            signal.alarm(60)
            world.run(3)
            tick = world.tick
            del world
            os._exit(tick)
        print(os.waitstatus_to_exitcode(os.wait()[1]))
    """
    assert output_of(script) == "6\n"


def test_threads_that_share_a_world_take_turns():
    world = zoo.create(animals=500)

    def churn():
        for _ in range(100):
            born = world.spawn_many(100, "Position", "Velocity")
            world.hash()
            world.destroy(born)

    threads = [threading.Thread(target=work) for work in (churn, churn, lambda: world.run(400))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (len(world), world.measure()["sum_x"]) == (500, sum(range(500)) + 500 * 200)


def test_runs_side_by_side_give_what_they_do_alone():
    def run(seed):
        world = economy.create(agents=300, seed=seed)
        world.run(10)
        return world.hash()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, range(8))) == [run(seed) for seed in range(8)]
