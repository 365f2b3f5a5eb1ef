"""Drives the task panel."""

from agentcal_desktop.views.widgets.markdown import MarkdownText
from tests.support.qt import button, click, pick_from_menu, visible


def open_tab(panel, name):
    """Clicks the tab, or picks it under More."""
    tabs = panel.activity.tabs
    index = [tabs.tabText(n) for n in range(tabs.count())].index(name)
    if tabs.isTabVisible(index):
        click(tabs, tabs.tabRect(index).center())
    else:
        click(button(panel, "More"))
        pick_from_menu(panel, name)


def unfold_properties(panel):
    panel.conversation.property_line.fold.setChecked(True)


def said(root):
    """All the Markdown on show."""
    return [each.text() for each in visible(root, MarkdownText)]
