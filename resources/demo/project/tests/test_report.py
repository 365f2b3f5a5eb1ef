from unittest import TestCase

from alerts import alerts
from readings import read_stations
from report import table


class ReportTest(TestCase):
    def test_every_station_is_read(self):
        self.assertEqual(len(read_stations()), 4)

    def test_each_row_fills_every_column(self):
        headings, *rows = table(read_stations())
        self.assertEqual({len(row) for row in rows}, {len(headings)})

    def test_frost_is_announced(self):
        self.assertIn("Frost at Hilltop", alerts(read_stations()))
