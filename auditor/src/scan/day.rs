//! The day of a time, as logs write one.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use serde_json::{Map, Value};

/// The fields that may hold a conversation's time.
pub const FIELDS: [&str; 9] = [
    "timestamp",
    "@timestamp",
    "time",
    "ts",
    "created",
    "created_at",
    "createdAt",
    "start_time",
    "date",
];
/// Seconds since 1970, from the year 2001 to 2286. A smaller number is a duration.
const SECONDS: std::ops::Range<f64> = 1e9..1e10;

/// The day in UTC, or as written if the time has no zone.
pub fn among(fields: &Map<String, Value>) -> Option<Date> {
    let mut times = fields.iter().filter(|(name, _)| FIELDS.contains(&name.as_str()));
    times.find_map(|(_, time)| match time {
        Value::String(text) => of_text(text),
        _ => of_number(time.as_f64()?),
    })
}

fn of_text(text: &str) -> Option<Date> {
    let zoned = text.parse().ok().map(in_utc);
    zoned
        .or_else(|| text.get(.."2026-01-01".len())?.parse().ok().filter(|_| text.contains('-')))
        .or_else(|| of_number(text.parse().ok()?))
}

/// The day of a count of seconds, milliseconds, microseconds or nanoseconds since 1970.
pub fn of_number(count: f64) -> Option<Date> {
    let seconds = [1.0, 1e3, 1e6, 1e9].map(|unit| count / unit);
    let seconds = seconds.into_iter().find(|it| SECONDS.contains(it))?;
    Timestamp::from_second(seconds as i64).ok().map(in_utc)
}

fn in_utc(time: Timestamp) -> Date {
    Offset::UTC.to_datetime(time).date()
}
