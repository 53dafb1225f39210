import pandas as pd
import pytest

from faultlens.config.reading import Events, Reading
from faultlens.errors import InputError
from faultlens.logs.events import read_events
from faultlens.logs.site import Site


def events(path, reading=None, offsets=(), **settings):
    listed = Events(files="events.csv", **settings)
    reading = Reading(**reading or {})
    return read_events([path], listed, reading, Site(reading.timezone, offsets))


def test_names_assets_and_sensors(write):
    path = write(
        "Turbine;From;END;Part;sensors;Remarks",
        't01;13.01.2024 10:00;14.01.2024;Gearbox;;"leak;\nsecond line"',
        'T02;15.01.2024;15.01.2024 00:00;Gearbox;"a; b";',
        ";;;;;",
        "T03;16.01.2024;n/a;;;",
    )
    found = events(
        path,
        columns={"asset": "turbine", "start": "from", "label": "Part"},
        assets={"T01": "1"},
        sensors={"GEAR*": ["Gear_*", "Oil"]},
    )
    assert list(found) == ["start", "end", "failure", "asset", "label", "sensors"]
    assert found["start"].dt.day.tolist() == [13, 15, 16]
    assert found["end"].tolist() == [
        pd.Timestamp("2024-01-14 23:59:59.999999"),
        pd.Timestamp("2024-01-15"),
        pd.NaT,
    ]
    assert found["failure"].isna().all()
    assert found[["asset", "label", "sensors"]].values.tolist() == [
        ["1", "Gearbox", "Gear_*;Oil"],
        ["T02", "Gearbox", "a;b"],
        ["T03", "", ""],
    ]


@pytest.mark.parametrize("lines", [[], ["start"], ["start,end,label"]])
def test_no_events(write, lines):
    found = events(write(*lines))
    assert found.shape == (0, 6)
    assert str(found["start"].dtype) == "datetime64[us]"


def test_a_time_without_an_offset_takes_that_of_the_logs_if_they_have_only_one(write):
    path = write("start,label", "2024-07-01 12:00Z,a", "2024-07-01 12:00,b")
    assert events(path, offsets=("-03:30",))["start"].dt.strftime("%R").tolist() == [
        "12:00",
        "15:30",
    ]
    seasons = ("+01:00", "+02:00")
    with pytest.raises(InputError, match=r"line 3.*no zone \(\+01:00, \+02:00\). Set `timezone`"):
        events(path, offsets=seasons)
    assert events(path, {"timezone": "Europe/Oslo"}, seasons)["start"].dt.hour.tolist() == [12, 10]


def test_the_logs_zone_and_date_order_apply(write):
    path = write("start", "01/07/2024 12:00")
    logs = {"timezone": "Europe/Oslo", "date_order": "day_first"}
    assert events(path, logs)["start"].tolist() == [pd.Timestamp("2024-07-01 10:00")]
    assert events(path, logs, date_order="month_first")["start"].tolist() == [
        pd.Timestamp("2024-01-07 11:00")
    ]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["begin,end", "2024-01-01,2024-01-02"], "no column 'start'"),
        (["start,label", "2024-01-01,a", "last week,b"], "line 3.*'last week'"),
        (["start,label", "2024-01-01,a", ",b"], "line 3.*no start"),
        (["start,end", "2024-01-05,2024-01-02"], "line 2.*ends before"),
        (["start,label", "2024-01-01,a", "2024-01-02,b, c", "2024-01-03,d"], "line 3.*quotes"),
        (["2024-01-01,2024-01-02", "2024-02-01,2024-02-02"], "names, such as start,end,label"),
        (["start,asset", "2024-01-01,P1\0"], "line 2.*control characters"),
        (["start,label", "2024-01-01T05:00+09:00,a"], "line 2.*no zone.*`timezone`"),
        (["start,label", "01/02/2024,a"], "line 2.*01/02/2024.*date_order"),
    ],
)
def test_no_event_is_lost_silently(write, lines, message):
    with pytest.raises(InputError, match=message):
        events(write(*lines))
