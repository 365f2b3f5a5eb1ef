"""Warnings. Each gives its words if a reading calls for it."""


def frost(reading):
    return reading["celsius"] <= 0 and "Frost"


def flood(reading):
    return reading["rain_mm"] >= 10 and "Heavy rain"


ALERTS = [
    frost,
    flood,
]


def alerts(readings):
    return [f"{words} at {one['station']}" for one in readings for alert in ALERTS if (words := alert(one))]
