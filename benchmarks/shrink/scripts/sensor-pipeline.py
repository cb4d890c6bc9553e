# /// script
# dependencies = ["attrs", "tabulate"]
#
# [tool.repro]
# title = "The nightly sync uploads readings that have not changed"
# subject = "attrs"
# reported = "24.1.0"
# releases = ">=23.2.0,<=24.1.0"
# affected = [">=24.1.0"]
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = "unchanged readings were uploaded"
#
# [tool.repro.controls]
# no-gaps = ["--fill-gaps"]
# ///
"""Read weather stations' logs, clean them, and upload what differs from the last snapshot."""

import copy
import csv
import io
import json
import math
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import attr
from tabulate import tabulate

LOG = """station,hour,celsius,humidity
harbour,0,11.5,81
harbour,1,11.1,83
harbour,2,10.8,86
ridge,0,4.2,64
ridge,1,,66
ridge,2,3.1,71
valley,0,8.9,92
valley,1,88.0,93
valley,2,8.1,95
"""
PLAUSIBLE = (-60.0, 60.0)
BATCH_SIZE = 4


@attr.s
class Reading:
    station = attr.ib()
    hour = attr.ib(converter=int)
    celsius = attr.ib()
    humidity = attr.ib(converter=float, default=0.0)

    @property
    def key(self):
        return self.station, self.hour

    def dew_point(self):
        gamma = math.log(self.humidity / 100) + 17.62 * self.celsius / (243.12 + self.celsius)
        return 243.12 * gamma / (17.62 - gamma)


class Parser:
    def __init__(self, missing):
        self.missing = missing
        self.rejected = []

    def temperature(self, text):
        if not text.strip():
            return self.missing
        return float(text)

    def parse(self, text):
        readings = []
        for row in csv.DictReader(io.StringIO(text)):
            celsius = self.temperature(row["celsius"])
            if celsius < PLAUSIBLE[0] or celsius > PLAUSIBLE[1]:
                self.rejected.append(row)
                continue
            readings.append(Reading(row["station"], row["hour"], celsius, row["humidity"]))
        return readings


class Snapshot:
    def __init__(self):
        self.rows = {}
        self.version = 0

    def remember(self, readings):
        for reading in readings:
            self.rows[reading.key] = copy.copy(reading)
        self.version += 1

    def changed(self, readings):
        return [each for each in readings if self.rows.get(each.key) != each]


class Uploader:
    def __init__(self, folder, batch_size=BATCH_SIZE):
        self.folder = Path(folder)
        self.batch_size = batch_size
        self.batches = 0

    def send(self, readings):
        for start in range(0, len(readings), self.batch_size):
            batch = [attr.asdict(each) for each in readings[start : start + self.batch_size]]
            path = self.folder / f"batch-{self.batches:03d}.json"
            path.write_text(json.dumps(batch, indent=2))
            self.batches += 1
        return len(readings)


def summarise(readings):
    by_station = defaultdict(list)
    for reading in readings:
        if not math.isnan(reading.celsius):
            by_station[reading.station].append(reading)
    rows = []
    for station, own in sorted(by_station.items()):
        mean = statistics.mean(each.celsius for each in own)
        dew = max(each.dew_point() for each in own)
        rows.append([station, len(own), round(mean, 1), round(dew, 1)])
    return tabulate(rows, headers=["station", "readings", "mean", "dew point"])


class Sync:
    def __init__(self, parser, uploader):
        self.parser = parser
        self.uploader = uploader
        self.snapshot = Snapshot()

    def load(self):
        readings = self.parser.parse(LOG)
        print("read", len(readings), "and rejected", len(self.parser.rejected))
        return readings

    def push(self, readings):
        pending = self.snapshot.changed(readings)
        sent = self.uploader.send(pending)
        self.snapshot.remember(readings)
        print("snapshot", self.snapshot.version, "sent", sent)
        return sent


def main():
    missing = 0.0 if "--fill-gaps" in sys.argv else float("nan")
    with tempfile.TemporaryDirectory() as folder:
        sync = Sync(Parser(missing), Uploader(folder))
        readings = sync.load()
        print(summarise(readings))
        try:
            first = sync.push(readings)
        except OSError as error:
            print("the upload failed:", error)
            return 2
        assert first == len(readings)
        again = sync.push(readings)
        assert again == 0, "unchanged readings were uploaded"
    return 0


if __name__ == "__main__":
    sys.exit(main())
