"""The runner process, with the command driver."""

import signal
import subprocess
import sys
import time

import psutil
import pytest

from agentcal_desktop.runner.processes import RUN_MARKER

DETACH = """
    deaf = ["/bin/sh", "-c", "trap '' TERM; echo; exec /bin/sleep 300"]
    child = subprocess.Popen(deaf, start_new_session=True, env={}, stdout=subprocess.PIPE)
    child.stdout.readline()
    print("pid", child.pid)
    wait_for("leave")
"""


@pytest.mark.parametrize("ending", ["succeeded", "killed"])
def test_a_detached_grandchild_goes_with_the_run_and_a_stranger_stays(runner, work, ending):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=-1, env={RUN_MARKER: "other"}) as stranger:
        run = runner(DETACH).launch()
        grandchild = psutil.Process(int(run.shows("pid")["text"].split()[1]))
        if ending == "killed":
            run.folder.send({"kind": "stop"})
        else:
            (work / "leave").touch()

        assert run.result().outcome == ending
        assert not grandchild.is_running()
        assert stranger.poll() is None
        stranger.communicate(b"\n")


def test_unruly_output_gives_a_readable_log(runner, work):
    run = runner(r"""
        out = sys.stdout.buffer
        out.write(b"x" * 20_000_000 + b"\n")
        out.write(b"bad \xff byte\n\x1b[31mred\x1b[0m\r\n10%\r100%\n" + "中".encode()[:2])
        wait_for("rest")
        out.write("中".encode()[2:] + b"\nno newline")
    """).launch()
    run.shows("100%")
    (work / "rest").touch()

    assert run.result().outcome == "succeeded"
    long, *rest = run.texts()
    assert len(long) < 11_000 and long.endswith("(cut short)")
    assert rest == ["bad \ufffd byte", "red", "100%", "中", "no newline"]


def test_a_run_launched_many_times_starts_one_agent(runner, work):
    run = runner("open('starts', 'a').write('x')")
    for _ in range(3):
        run.launch()
    assert run.result().outcome == "succeeded"
    assert run.launch().result().outcome == "succeeded"
    assert (work / "starts").read_text() == "x"


def test_a_run_whose_runner_died_is_not_started_again(runner, work):
    run = runner("open('starts', 'a').write('x'); print('begun'); wait_for('never')").launch()
    run.shows("begun")
    run.processes[0].kill()

    assert run.launch().result() is None
    assert not run.folder.is_alive()
    assert (work / "starts").read_text() == "x"


def test_a_redirect_sent_twice_arrives_once_with_one_receipt(runner):
    run = runner(
        "print('begun'); 'Second' + ' line' in prompt or wait_for('never'); print(repr(prompt[-30:]))"
    )
    run.launch().shows("begun")
    for _ in range(2):
        run.steer("m1", "First\nSecond line")

    assert run.result().message.endswith(r"# end\nFirst\nSecond line\n'")
    assert [(event["id"], event["text"]) for event in run.events("receipt")] == [("m1", "First\nSecond line")]


def test_a_redirect_after_the_end_gets_no_receipt(runner):
    run = runner().launch()
    run.result()
    run.steer("m1", "Too late")
    assert run.launch().result().outcome == "succeeded"
    assert not run.events("receipt")


def test_talking_does_not_put_off_the_timeout(runner):
    run = runner("while True: print('busy'); time.sleep(0.05)", timeout_seconds=0.5).launch()
    assert run.result().outcome == "timed_out"


def test_silence_is_a_stall(runner):
    assert runner("wait_for('never')", stall_seconds=0.3).launch().result().outcome == "stalled"


def test_sleep_is_neither_a_stall_nor_a_timeout(runner, work):
    run = runner("print('begun'); wait_for('awake')", timeout_seconds=3, stall_seconds=3).launch()
    run.shows("begun")
    run.processes[0].send_signal(signal.SIGSTOP)
    time.sleep(3.2)  # the computer's sleep
    run.processes[0].send_signal(signal.SIGCONT)
    (work / "awake").touch()

    assert run.result().outcome == "succeeded"


def test_secrets_are_masked_in_every_file(runner):
    secret = "s3cret-value-123"
    run = runner(
        "print('key', os.environ['A_KEY']); sys.exit(3)", env={"A_KEY": secret}, secret_env=["A_KEY"]
    )

    assert run.launch().result().error == "Exited with code 3.\nkey ********"
    assert not [path for path in run.folder.path.iterdir() if secret.encode() in path.read_bytes()]


@pytest.mark.parametrize("driver", ["command", "codex", "claude", "acp"])
def test_a_missing_program_could_not_start(runner, work, driver):
    result = runner(driver=driver, argv=[str(work / "absent")]).launch().result()
    assert result.outcome == "could_not_start" and "absent" in result.error


@pytest.mark.parametrize("driver", ["codex", "claude", "acp"])
def test_a_cli_that_leaves_without_a_word_has_not_succeeded(runner, driver):
    argv = [sys.executable, "-c", "print('unknown option')"]
    result = runner(driver=driver, argv=argv, conversation_id="old").launch().result()
    assert result.outcome == "could_not_start" and "unknown option" in result.error
