"""The other side of interop.rs: Python's icalendar and recurring-ical-events."""

import json
import sys
from datetime import date, datetime, time, timedelta, timezone
from pathlib import Path
from zoneinfo import ZoneInfo

import icalendar
import recurring_ical_events

FROM = datetime(2026, 1, 1, tzinfo=timezone.utc)
TO = datetime(2028, 1, 1, tzinfo=timezone.utc)


def shown(moment: date) -> str:
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time(), timezone.utc)
    return moment.astimezone(timezone.utc).strftime("%Y-%m-%d %H:%M")


def check_zone(definition: icalendar.Timezone) -> None:
    """The VTIMEZONE alone, with no help from its name, must give the offsets of the tz database."""
    described, real = definition.to_tz(lookup_tzid=False), ZoneInfo(definition.tz_name)
    for day in range(3 * 365):
        noon = datetime(2026, 1, 1, 12) + timedelta(days=day)
        assert noon.replace(tzinfo=described).utcoffset() == noon.replace(tzinfo=real).utcoffset(), (real, noon)


def describe(path: Path) -> None:
    calendar = icalendar.Calendar.from_ical(path.read_bytes())
    assert not [component.errors for component in calendar.walk() if component.errors]
    assert not calendar.get_missing_tzids() - {"UTC"}
    for definition in calendar.timezones:
        check_zone(definition)
    occurrences = recurring_ical_events.of(calendar).between(FROM, TO)
    listing = sorted(f"{shown(event.start)} {shown(event.end)} {event['SUMMARY']}" for event in occurrences)
    alarms = [alarm for event in calendar.events for alarm in event.walk("VALARM")]
    json.dump([listing, [-alarm.TRIGGER // timedelta(minutes=1) for alarm in alarms]], sys.stdout)


def write(path: Path) -> None:
    calendar = icalendar.Calendar(prodid="-//interop//EN", version="2.0")

    def add(uid: str, **properties: object) -> icalendar.Event:
        event = icalendar.Event(uid=uid)
        for name, value in properties.items():
            event.add(name.replace("_", "-"), value)
        calendar.add_component(event)
        return event

    rules = [
        {"freq": "daily", "interval": 3, "until": datetime(2027, 12, 1, tzinfo=timezone.utc)},
        {"freq": "weekly", "byday": ["MO", "SU"]},
        {"freq": "monthly", "byday": "1MO", "count": 14},
    ]
    for zone in ["America/New_York", "Europe/London", "Asia/Shanghai", "Australia/Sydney"]:
        start = datetime(2026, 2, 2, 9, 30, tzinfo=ZoneInfo(zone))
        for number, rule in enumerate(rules):
            title = f"{zone} {number}; 每周例会, " + "很长的标题" * 9
            add(f"{zone}{number}", summary=title, dtstart=start, duration=timedelta(minutes=45), rrule=rule)
        weeks = [start + timedelta(weeks=week) for week in range(12)]
        extra = [start + timedelta(days=3)]
        add(zone, summary="Class", dtstart=start, rrule={"freq": "weekly"}, exdate=weeks[2:4], rdate=extra)
        add(zone, summary="Class, later", recurrence_id=weeks[10], dtstart=weeks[10] + timedelta(hours=5))
    birthday = add("z", summary="Birthday", dtstart=date(1990, 5, 17), rrule={"freq": "yearly"})
    alarm = icalendar.Alarm(action="DISPLAY", description="Birthday")
    alarm.TRIGGER = -timedelta(days=1, hours=2)
    birthday.add_component(alarm)
    calendar.add_missing_timezones()
    path.write_bytes(calendar.to_ical())


if __name__ == "__main__":
    if sys.argv[1] == "write":
        write(Path(sys.argv[2]))
    describe(Path(sys.argv[2]))
