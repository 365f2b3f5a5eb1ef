"""The report's columns. Each makes one cell from a reading."""


def temperature(reading):
    return f"{reading['celsius']:.0f} °C"


def rain(reading):
    return f"{reading['rain_mm']:.1f} mm"


def wind(reading):
    return f"{reading['wind_kmh']:.0f} km/h"


COLUMNS = {
    "Station": lambda reading: reading["station"],
    "Temperature": temperature,
    "Rain": rain,
    "Wind": wind,
}
