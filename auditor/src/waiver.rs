//! Known failures that fail no gate for a time, as `[[waiver]]` tables in the config file name them.

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

const DATE_LENGTH: usize = "2027-03-31".len();

/// A waiver as it was typed.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Written {
    id: String,
    #[serde(default)]
    reason: String,
    until: Option<toml::Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Waiver {
    /// That of a finding, a probe or a category.
    pub id: String,
    pub reason: String,
    /// Its last day, in UTC, as `2027-03-31`. Such dates sort as they are written.
    pub until: String,
}

impl Written {
    pub fn read(&self) -> Result<Waiver> {
        ensure!(!self.id.trim().is_empty(), "a waiver's `id` is empty");
        ensure!(
            !self.reason.trim().is_empty(),
            "a waiver needs a `reason`, for whoever finds it later"
        );
        let until = match self
            .until
            .as_ref()
            .context("a waiver needs `until`, its last day, as in 2027-03-31")?
        {
            toml::Value::Datetime(when) => when.to_string(),
            toml::Value::String(text) => text.trim().replace(['/', '.'], "-"),
            other => other.to_string(),
        };
        let has_year_first = until.split('-').next().is_some_and(|year| year.len() == 4);
        let Some(until) = until
            .get(..DATE_LENGTH)
            .and_then(|day| day.parse::<Date>().ok())
            .filter(|_| has_year_first)
        else {
            bail!(
                "`until` is no date, or is ambiguous: write the year, the month and the day, as in 2027-03-31"
            );
        };
        Ok(Waiver {
            id: self.id.trim().into(),
            reason: self.reason.trim().into(),
            until: until.to_string(),
        })
    }
}

impl Waiver {
    pub fn has_expired(&self) -> bool {
        // A timestamp is written in UTC, with its date first.
        self.until.as_str() < &Timestamp::now().to_string()[..DATE_LENGTH]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_date_with_its_year_first_is_taken() {
        let read = |until| {
            toml::from_str::<Written>(&format!("id = 'a'\nreason = 'b'\nuntil = {until}"))
                .unwrap()
                .read()
        };
        for until in ["2027-03-04", "'2027-03-04'", "' 2027/03/04'", "2027-03-04T10:00:00Z"] {
            assert_eq!(read(until).unwrap().until, "2027-03-04");
        }
        for until in ["'03/04/2027'", "'04.03.27'", "'2027-02-30'", "2027", "'soon'"] {
            assert!(read(until).unwrap_err().to_string().contains("ambiguous"), "{until}");
        }
    }
}
