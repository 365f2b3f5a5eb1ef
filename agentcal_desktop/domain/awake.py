"""Whether the computer is kept from sleeping."""

from enum import StrEnum


class AwakeState(StrEnum):
    HOLDING = "holding"
    IDLE = "idle"  # nothing runs or is due soon
    OFF = "off"
    ON_BATTERY = "on_battery"
    UNAVAILABLE = "unavailable"  # the system refused the request
