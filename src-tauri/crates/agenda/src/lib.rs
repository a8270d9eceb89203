//! Calendar rules: recurrence, time zones and iCalendar files.
