"""Reads the stations' latest readings."""

import csv


def parse(row):
    return {key: value if key == "station" else float(value) for key, value in row.items()}


def read_stations(path="stations.csv"):
    with open(path, newline="", encoding="utf-8") as file:
        return [parse(row) for row in csv.DictReader(file)]
