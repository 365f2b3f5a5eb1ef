"""The Review page's keys. The page, its buttons and the help sheet all read this list."""

from enum import StrEnum

from PySide6.QtCore import QCoreApplication


class Key(StrEnum):
    MERGE = "M"
    REVISE = "R"
    DISCARD = "D"
    SKIP = "S"
    HAND_OVER = "H"
    KEEP = "Shift+K"
    DROP = "Shift+D"
    MERGE_ALL = "Shift+M"
    UNDO = "U"
    TAKE_BACK = "Shift+U"
    NEXT = "J"
    PREVIOUS = "K"
    RUN = "T"
    RUN_ALL = "Shift+T"
    EDITOR = "E"
    OPEN = "O"


def key_meanings() -> dict[str, list[str]]:
    return {
        QCoreApplication.translate("Review", "Merge, or pick an attempt"): [Key.MERGE],
        QCoreApplication.translate("Review", "Ask for changes"): [Key.REVISE],
        QCoreApplication.translate("Review", "Discard"): [Key.DISCARD],
        QCoreApplication.translate("Review", "Skip"): [Key.SKIP],
        QCoreApplication.translate("Review", "Hand a conflict to the agent"): [Key.HAND_OVER],
        QCoreApplication.translate("Review", "Merge all ready"): [Key.MERGE_ALL],
        QCoreApplication.translate("Review", "Undo the last decision"): [Key.UNDO],
        QCoreApplication.translate("Review", "Revert or bring back this one"): [Key.TAKE_BACK],
        QCoreApplication.translate("Review", "Next, previous result"): [Key.NEXT, Key.PREVIOUS],
        QCoreApplication.translate("Review", "Run it, open it in the editor"): [Key.RUN, Key.EDITOR],
        QCoreApplication.translate("Review", "Run all ready together"): [Key.RUN_ALL],
        QCoreApplication.translate("Review", "Open its conversation"): [Key.OPEN],
    }
