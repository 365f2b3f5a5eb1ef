"""A field for a positive number that may be left empty."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QValidator, QWheelEvent
from PySide6.QtWidgets import QDoubleSpinBox


class AmountInput(QDoubleSpinBox):
    """`empty_means` is the placeholder. With no `decimals`, the amount is a whole number."""

    def __init__(self, name: str, high: float, empty_means: str, *, decimals: int = 0) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        self.setDecimals(decimals)
        self.setRange(0, high)
        self.setMinimumWidth(80)
        self.lineEdit().setPlaceholderText(empty_means)

    def amount(self) -> float | None:
        return (self.value() if self.decimals() else round(self.value())) or None

    def set_amount(self, amount: float | None) -> None:
        self.setValue(amount or 0)

    def textFromValue(self, value: float) -> str:
        if not value:
            return ""
        text = self.locale().toString(value, "f", self.decimals())
        return text.rstrip("0").rstrip(self.locale().decimalPoint()) if self.decimals() else text

    def valueFromText(self, text: str) -> float:
        return super().valueFromText(text) if text.strip() else 0

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        return (
            super().validate(text, position)
            if text.strip()
            else (QValidator.State.Acceptable, text, position)
        )

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
