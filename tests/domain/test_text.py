import copy
import pickle
from dataclasses import asdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.domain.records import Waiting
from agentcal_desktop.domain.states import Status, WaitReason
from agentcal_desktop.domain.text import (
    Text,
    first_line_of,
    from_data,
    joined,
    packed,
    render,
    restored,
    storable,
    to_data,
    unpacked,
)
from agentcal_desktop.runner.text import Masker
from tests.support.messages import in_chinese

KILLED = Text("Killed on request.")
OFFLINE = Text("{name} is offline. {problem}", name="Ada {0}", problem=KILLED)


@pytest.mark.parametrize(
    "passage",
    [
        str,
        Text.strip,
        copy.copy,
        copy.deepcopy,
        storable,
        lambda text: pickle.loads(pickle.dumps(text)),
        lambda text: asdict(Waiting(WaitReason.NO_AGENT, text))["detail"],
        lambda text: str(Conflict(text)),
        lambda text: from_data(to_data(text)),
        lambda text: unpacked(packed(text)),
        lambda text: first_line_of(joined("\n", [text, "more\nlines"])),
    ],
)
def test_a_message_is_its_english_and_keeps_its_template(passage):
    message = passage(OFFLINE)
    assert message == "Ada {0} is offline. Killed on request."
    assert in_chinese(message) == "Ada {0} 已离线。已按要求终止。"


def test_plain_words_are_neither_formatted_nor_translated():
    assert in_chinese("Killed on request.") == "Killed on request."
    assert (
        in_chinese(Text('After "{title}".', title="Killed on request."))
        == "将在“Killed on request.”之后启动。"
    )
    assert in_chinese(str(Conflict("git says {this} {"))) == "git says {this} {"


def test_statuses_lists_and_refusals_are_translated_as_arguments():
    running = Conflict("The task is {status}. Stop it first.", status=Status.RUNNING)
    assert str(running) == "The task is running. Stop it first."
    assert (
        in_chinese(Text("It was not merged. {refusal}", refusal=running))
        == "未能合并。任务的状态为“运行中”，请先停止它。"
    )
    choices = Text("This call takes {names}.", names=["a", "b"])
    assert (choices, in_chinese(choices)) == ("This call takes a, b.", "此调用接受 a、b。")


def test_joined_messages_are_translated_one_by_one():
    both = joined(" ", [KILLED, None, "exit 3", "", KILLED])
    assert both == "Killed on request. exit 3 Killed on request."
    assert in_chinese(both) == "已按要求终止。exit 3 已按要求终止。"


def test_a_translation_is_stripped_only_where_the_english_was():
    assert (
        in_chinese(Text("{name} is offline. {problem}", name="Ada", problem="\n").strip()) == "Ada 已离线。"
    )
    failed = Text("{what} failed: {cause}", what=Text("Checking the agents"), cause="boom")
    assert in_chinese(failed) == "检查 Agent 失败：boom"


def test_a_secret_is_masked_in_the_arguments_too():
    masked = Masker(["hunter2-hunter2"])(Text("git says: {complaint}", complaint="bad hunter2-hunter2"))
    assert "hunter2" not in packed(masked)
    assert in_chinese(masked) == "git 提示：bad ********"


def test_a_secret_that_spans_arguments_costs_the_template():
    masked = Masker(["hunter2 hunter2"])(joined(" ", ["hunter2", "hunter2", KILLED]))
    assert packed(masked) == "******** Killed on request."


def test_a_template_that_is_unknown_or_does_not_fit_shows_the_english():
    assert in_chinese(Text("From {another} version.", another="another")) == "From another version."
    assert render(OFFLINE, {OFFLINE.template: "{renamed}"}) == OFFLINE


@pytest.mark.parametrize(
    "data", [None, 7, [], {}, {"text": "x", "template": 1, "arguments": {}}, to_data(OFFLINE)]
)
def test_data_that_is_not_of_this_english_is_passed_over(data):
    assert type(restored("x", data)) is str


@given(st.text() | st.sampled_from([packed(OFFLINE), packed("a\0"), "\0", "a\0{}"]))
def test_no_plain_string_is_read_back_as_anything_else(words):
    read = unpacked(packed(words))
    assert (read, type(read)) == (words, str)
