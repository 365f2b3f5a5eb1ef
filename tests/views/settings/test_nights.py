from PySide6.QtCore import Qt

from agentcal_desktop.views.settings.nights import AmountRow, Nights
from tests.support.pages import showing
from tests.support.qt import press, type_into


async def test_a_cap_is_set_followed_and_cleared(idle_context, idle_engine, configure):
    async with showing(Nights(idle_context)) as section:
        fields = {row.field: row.input for row in section.findChildren(AmountRow)}

        async def enter(field, text):
            type_into(fields[field], text)
            press(fields[field], Qt.Key.Key_Return)
            await idle_context.settled()
            return getattr(idle_engine.settings.config, field)

        assert await enter("daily_max_cost_usd", "12.5") == 12.5
        assert await enter("daily_max_cost_usd", "100") == 100
        assert fields["daily_max_cost_usd"].text() == "100"
        assert await enter("daily_max_cost_usd", "") is None
        assert await enter("task_max_tokens", "5,000,000,000") == 5_000_000_000
        assert await enter("task_max_tokens", "0") is None
        configure(decline_approvals_after_min=0.333)
        press(fields["decline_approvals_after_min"], Qt.Key.Key_Return)
        await idle_context.settled()
        assert fields["decline_approvals_after_min"].text() == "0.33"
        assert idle_engine.settings.config.decline_approvals_after_min == 0.333
