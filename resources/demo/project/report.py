"""Prints the latest readings."""

from alerts import alerts
from columns import COLUMNS
from readings import read_stations


def table(readings):
    return [list(COLUMNS), *([cell(one) for cell in COLUMNS.values()] for one in readings)]


def main():
    readings = read_stations()
    for row in table(readings):
        print("".join(cell.ljust(16) for cell in row).rstrip())
    for warning in alerts(readings):
        print(f"! {warning}")


if __name__ == "__main__":
    main()
