from datetime import UTC, datetime

import pandas as pd
import pytest

INSTANTS = [datetime(2020, 1, 2, 9, 30, tzinfo=UTC), datetime(2020, 3, 25, 17, 5, tzinfo=UTC)]
SECONDS = [instant.timestamp() for instant in INSTANTS]


def edges(*times, name="time"):
    return f"source;target;{name}\n" + "".join(f"a;b{n};{time}\n" for n, time in enumerate(times))


def times_of(reading):
    return reading.network.events["time"].tolist()


@pytest.mark.parametrize(
    "pattern",
    [
        "%Y-%m-%dT%H:%M:%S",
        "%Y-%m-%d %H:%M",
        "%Y-%m-%dT%H:%M:%S.000Z",
        "%Y-%m-%d %H:%M:%S UTC",
        "%Y/%m/%d %H:%M",
        "%d/%m/%Y %H:%M",
        "%a %d/%m/%Y %H:%M",
        "%m/%d/%Y %I:%M %p",
        "%m/%d/%y %H:%M",
        "%d.%m.%Y, %H:%M:%S",
        "%d-%m-%Y %H:%M",
        "%d %b %Y %H:%M",
        "%d-%b-%y %H:%M",
        "%d%b%Y %H:%M:%S",
        "%B %d, %Y %H:%M",
        "%a, %d %b %Y %H:%M:%S +0000",
        "%a %b %d %H:%M:%S +0000 %Y",
        "%Y年%m月%d日 %H:%M",
        "%Y%m%d%H%M%S",
    ],
)
@pytest.mark.parametrize("header", [True, False])
def test_spellings_give_the_same_instants(read, pattern, header):
    content = edges(*(instant.strftime(pattern) for instant in reversed(INSTANTS)))
    options = {"columns": "source,target,time"} if pattern.isalnum() or "%m%d" in pattern else {}
    assert times_of(read(content if header else content.partition("\n")[2], **options)) == SECONDS


@pytest.mark.parametrize("scale", [1, 10**3, 10**6, 10**9])
def test_epoch_units(read, scale):
    reading = read(edges(*(int(second) * scale for second in SECONDS)))
    assert times_of(reading) == pytest.approx(SECONDS, abs=1e-6, rel=0)
    assert reading.summary()["first_time"] == "2020-01-02T09:30:00+00:00"


@pytest.mark.parametrize(
    "content",
    [
        edges("2020-01-02T10:30:00+01:00", "2020-03-25T13:05:00-04:00"),
        edges("Thu Jan 02 2020 10:30:00 GMT+0100 (Central European Time)", "2020-03-25 13:05 UTC-4"),
        edges("2020-01-02T09:30:00Z", "2020-03-25 17:05"),
        edges("2020-01-02 09:30", "25/3/2020 17:05"),
        edges("43832,395833333", "43915,711805556", name="Date"),
        "source,target,date,time\na,b,2020-01-02,09:30\nb,c,2020-03-25,17:05\n",
        "a b 2020-01-02 09:30:00\nb c 2020-03-25 17:05:00\n",
        "source target time\n1 2 2020-01-02 09:30:00\n2 3 2020-03-25 17:05:00\n",
    ],
)
def test_zones_mixtures_and_split_columns(read, content):
    assert times_of(read(content)) == SECONDS


def test_dates_without_a_clock(read):
    midnights = [second // 86_400 * 86_400 for second in SECONDS]
    assert times_of(read("source,target,day,month,year\na,b,2,1,2020\nb,c,25,3,2020\n")) == midnights
    assert times_of(read(edges(20200102, 20200325))) == midnights


@pytest.mark.parametrize("periods", [(1, 2), (1998, 2004), (0.5, 7.25)])
def test_plain_periods(read, periods):
    reading = read(edges(*periods))
    assert reading.network.clock == "periods"
    assert (reading.summary()["first_time"], reading.summary()["last_time"]) == periods


@pytest.mark.parametrize(
    ("time", "time_format", "expected"),
    [
        ("01/02/2020", "day-first", "2020-02-01"),
        ("01/02/2020", "month-first", "2020-01-02"),
        ("20-01-02", "%y-%m-%d", "2020-01-02"),
        ("43832", "spreadsheet", "2020-01-02"),
        ("86400", "seconds", "1970-01-02"),
    ],
)
def test_the_option_settles_it(read, time, time_format, expected):
    assert read(edges(time), time_format=time_format).summary()["first_time"] == f"{expected}T00:00:00+00:00"


@pytest.mark.parametrize(
    ("times", "parts"),
    [
        (("01/01/2020", "01/02/2020"), ["line 3", "'01/02/2020'", "--time-format day-first"]),
        (("13/01/2020", "14/01/2020", "01/15/2020"), ["line 4", "not a day-first date"]),
        (("20-01-13", "20-01-14"), ["line 2", "%y-%m-%d"]),
        (("43832", "43915"), ["line 2", "--time-format spreadsheet"]),
        (("2020-01-02", "2020-02-30"), ["line 3", "'2020-02-30'"]),
        (("2020-01-02", "2020-13-01"), ["line 3"]),
        (("2020-01-02", "2020-01-03", "now"), ["line 4"]),
        (("10:30", "11:30"), ["line 2", "--time-format"]),
        (("2020-01-02", ""), ["line 3", "missing", "skip=time"]),
        ((1600000000, 1600000001, 1600000002000), ["line 4", "one unit"]),
        ((1600000000, 1600000001000, 1600000002000), ["line 2", "one unit"]),
    ],
)
def test_doubtful_times_are_refused(refusal, times, parts):
    message = refusal(edges(*times))
    assert all(part in message for part in parts), message


@pytest.mark.parametrize(
    "pattern", ["%m/%d/%Y %I:%M %p", "%d %B %Y %I:%M%p", "%b %d, %Y, %I:%M:%S %p", "%d.%m.%y %H:%M"]
)
def test_every_hour_of_the_day(read, pattern):
    seconds = [SECONDS[0] + step * 25 * 3600 for step in range(130)]
    spelled = [datetime.fromtimestamp(second, UTC).strftime(pattern) for second in seconds]
    assert times_of(read(edges(*spelled))) == seconds


def test_a_zone_in_letters_is_refused(read, refusal):
    assert "numeric offsets" in refusal(edges("2020-01-02 01:30:00 PST", "2020-03-25 17:05:00 UTC"))
    assert times_of(read(edges("Thu, 2 Jan 2020 01:30:00 -0800 (PST)", "2020-03-25 17:05 GMT"))) == SECONDS


def test_lengths_of_time_are_seconds(read, tmp_path):
    frame = pd.DataFrame({"source": ["a", "b"], "target": "c", "time": pd.to_timedelta([1, 30], "D")})
    frame.to_parquet(tmp_path / "edges.parquet")
    assert times_of(read(tmp_path / "edges.parquet")) == [86_400, 30 * 86_400]
