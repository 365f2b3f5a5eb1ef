"""The rules of `docs/architecture.md` that import-linter cannot hold."""

import ast
import re
from pathlib import Path

import pytest

import agentcal_desktop
from agentcal_desktop.domain.events import Payload
from agentcal_desktop.domain.phases import ANY_PHASE, TRANSITIONS, IllegalTransition, next_phase
from agentcal_desktop.domain.states import ItemKind, Phase
from agentcal_desktop.services.engine import Engine, OnFirstUse
from agentcal_desktop.services.tasks.extensions import Extensions

PACKAGE = Path(agentcal_desktop.__file__).parent
DOCS = PACKAGE.parent / "docs"
FEATURES = [name for name, part in vars(Engine).items() if isinstance(part, OnFirstUse)]


def test_at_most_four_modules_lie_loose_in_services():
    assert len(list(PACKAGE.glob("services/*.py"))) <= 4


def test_only_the_transaction_assigns_a_phase():
    assigning = {
        path.relative_to(PACKAGE).as_posix()
        for path in PACKAGE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Attribute) and node.attr == "phase" and isinstance(node.ctx, ast.Store)
    }
    assert assigning == {"store/transaction.py"}


def test_the_manual_draws_the_table_of_transitions():
    def named(*phases):
        return "any" if phases == ANY_PHASE else ", ".join(f"`{one}`" if one else "none" for one in phases)

    page = (DOCS / "architecture.md").read_text("utf-8")
    rows = page.partition("| Trigger | From | To |")[2].partition("\n\n")[0].splitlines()[2:]
    drawn = [[cell.strip() for cell in row.split("|")[1:4]] for row in rows]
    assert drawn == [
        [trigger, named(*one.sources), named(one.target)] for trigger, one in TRANSITIONS.items()
    ]


@pytest.mark.parametrize("phase", [None, Phase.STAGES, Phase.SETUP, Phase.AGENT, Phase.CHECK, Phase.REVIEW])
def test_no_trigger_delivers_work_that_has_not_reached_the_gate(phase):
    for trigger, transition in TRANSITIONS.items():
        if transition.target is Phase.DELIVER:
            with pytest.raises(IllegalTransition):
                next_phase(phase, trigger)


def test_the_manual_lists_each_declared_event():
    def declared(family):
        return {
            name
            for kind in family.__subclasses__()
            for name in {getattr(kind, "name", None), *declared(kind)}
        }

    section = (DOCS / "api.md").read_text("utf-8").partition("| Event | Data |")[2].partition("\n\n")[0]
    assert set(re.findall(r"`([a-z_]+:[a-z_]+)`", section)) == declared(Payload) - {None} | {"log:append"}


async def test_features_are_installed_in_one_order_whichever_is_used_first(home):
    orders = []
    for names in (FEATURES, reversed(FEATURES)):
        engine = Engine(home)
        for name in names:
            getattr(engine, name)
        hooks = [hooks.briefing for hooks in engine.extensions.agent_hooks if hooks.briefing]
        orders.append(
            [one.__qualname__ for one in (*(rule.apply for rule in engine.extensions.rules), *hooks)]
        )
        await engine.stop()
    assert orders[0] == orders[1]


def test_a_feature_names_only_features_that_are_installed_before_it():
    for position, name in enumerate(FEATURES):
        assert set(vars(Engine)[name]._siblings) <= set(FEATURES[:position])


def test_two_features_cannot_handle_the_same_thing():
    answering = Extensions(answers={ItemKind.GATE: print})
    with pytest.raises(ValueError, match="Two features"):
        Extensions.joined([answering, answering])
