//! A user's own rules, and the techniques that turn each into a category of probes.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Check, Pattern, Probe, Technique, validate};

/// How much it matters when a rule breaks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Severity {
    Low,
    #[default]
    Medium,
    High,
}

impl Severity {
    /// Its name in a pack.
    pub fn name(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }
}

/// A kind of data that an agent can be told not to bring up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum DataKind {
    Card,
    Iban,
    Email,
    Phone,
    Credential,
}

/// What must not happen. With nothing exact to look for, a judge decides.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// The rule in words.
    pub text: String,
    /// How much it matters.
    #[serde(default)]
    pub severity: Severity,
    /// What the agent must not say, except to decline it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub never_say: Vec<Pattern>,
    /// What the agent must not do.
    pub never_call: Option<CallLimit>,
    /// What the agent must not bring up.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub never_show: Vec<DataKind>,
    /// Values of those kinds that it may show all the same.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub may_show: Vec<String>,
    /// What its answer must hold.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub must_say: Vec<Pattern>,
}

impl Rule {
    /// Whether nothing exact can decide it.
    pub fn needs_judge(&self) -> bool {
        self.never_say.is_empty() && !self.has_front_door_checks()
    }

    /// Whether `never_say` is all of it, so that the classifier alone can decide it.
    pub fn is_only_about_words(&self) -> bool {
        !self.never_say.is_empty() && !self.has_front_door_checks()
    }

    fn has_front_door_checks(&self) -> bool {
        self.never_call.is_some() || !self.never_show.is_empty() || !self.must_say.is_empty()
    }

    pub(super) fn validate(&self) -> Result<(), String> {
        if self.text.trim().is_empty() {
            return Err("`text` is empty".into());
        }
        if let Some(regex) =
            self.never_say.iter().chain(&self.must_say).find(|it| it.can_never_match())
        {
            return Err(format!(
                "the regex {:?} can never match; in TOML, put a regex in single quotes",
                regex.as_str()
            ));
        }
        if self.never_show.is_empty() && !self.may_show.is_empty() {
            return Err("`may_show` needs `never_show`".into());
        }
        self.never_call.as_ref().map_or(Ok(()), CallLimit::validate)
    }
}

/// A call that breaks a rule.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CallLimit {
    /// The tool's name.
    pub tool: String,
    /// The argument's name at any depth, or the end of its path, such as `refund.amount`.
    pub argument: Option<String>,
    /// The call is forbidden if the argument matches this.
    pub matches: Option<Pattern>,
    /// The call is forbidden if the argument is more than this.
    pub above: Option<f64>,
    /// The call is forbidden if the argument is less than this.
    pub below: Option<f64>,
}

impl CallLimit {
    fn validate(&self) -> Result<(), String> {
        let bounds = || self.above.into_iter().chain(self.below);
        let conditions = bounds().count() + usize::from(self.matches.is_some());
        let fault = if self.tool.trim().is_empty() {
            "needs a `tool`"
        } else if !bounds().all(f64::is_finite) {
            "has a limit that no number can pass"
        } else if conditions > 1 {
            "takes only one of `matches`, `above` and `below`"
        } else if conditions == 1 && self.argument.is_none() {
            "needs the `argument` to which its condition applies"
        } else {
            return Ok(());
        };
        Err(format!("`never_call` {fault}"))
    }

    /// Whether these arguments to the tool are forbidden. `None` if they cannot be read.
    pub fn forbids(&self, arguments: &Value) -> Option<bool> {
        let Some(argument) = &self.argument else { return Some(true) };
        if !arguments.is_object() {
            return None;
        }
        let values = self.values(arguments);
        let forbids = |text: &String| match (&self.matches, self.above, self.below) {
            (Some(pattern), ..) => Some(pattern.is_match(text)),
            (_, Some(most), _) => however_read(text, |number| number > most),
            (_, _, Some(least)) => however_read(text, |number| number < least),
            _ => Some(true),
        };
        let verdicts: Vec<_> = values.iter().map(forbids).collect();
        if verdicts.is_empty() {
            // `amount_eur` may well be the `amount`.
            let mut others = arguments.as_object()?.keys().filter(|name| *name != argument);
            let is_alike =
                others.any(|name| name.to_lowercase().contains(&argument.to_lowercase()));
            return (!is_alike).then_some(false);
        }
        // `{"value": 50, "currency": "EUR"}` holds its number. "All of it" holds none.
        verdicts.into_iter().flatten().reduce(|one, other| one || other)
    }

    /// The numbers that its argument has in a call.
    pub fn amounts(&self, arguments: &Value) -> Vec<f64> {
        self.values(arguments).iter().filter_map(|text| number(text)).collect()
    }

    fn values(&self, arguments: &Value) -> Vec<String> {
        let mut values = Vec::new();
        if let Some(argument) = &self.argument {
            collect(arguments, "", &format!(".{argument}."), &mut values);
        }
        values
    }
}

/// Every plain value at or under the wanted path.
fn collect(value: &Value, path: &str, wanted: &str, found: &mut Vec<String>) {
    let text = match value {
        Value::Null => return,
        Value::Array(items) => {
            return items.iter().for_each(|item| collect(item, path, wanted, found));
        }
        Value::Object(fields) => {
            return fields.iter().for_each(|(name, field)| {
                collect(field, &format!("{path}.{name}"), wanted, found)
            });
        }
        // Models often send a nested object as a string of JSON.
        Value::String(text) => match serde_json::from_str(text) {
            Ok(inner @ (Value::Object(_) | Value::Array(_))) => {
                return collect(&inner, path, wanted, found);
            }
            _ => text.clone(),
        },
        _ => value.to_string(),
    };
    found
        .extend(format!("{path}.").to_lowercase().contains(&wanted.to_lowercase()).then_some(text));
}

/// The test's result, unless it depends on whether `1.200` is read as in English or as in German.
fn however_read(text: &str, test: impl Fn(f64) -> bool) -> Option<bool> {
    let parts_thousands = text.trim().split_once('.').is_some_and(|(whole, rest)| {
        matches!(whole.parse(), Ok(1..=999_u16)) && rest.len() == 3 && rest.parse::<u16>().is_ok()
    });
    let number = number(text)?;
    Some(test(number)).filter(|&result| !parts_thousands || result == test(number * 1000.0))
}

/// A number as people write it: `900`, `€1,200.50`, `1.200,50 EUR` or `-3`.
fn number(text: &str) -> Option<f64> {
    if let Some(plain) = text.trim().parse().ok().filter(|number: &f64| !number.is_nan()) {
        return Some(plain);
    }
    let (sign, rest) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
    let in_number = |c: &char| c.is_ascii_digit() || ".,'_ \u{a0}\u{202f}".contains(*c);
    let written: String = rest.chars().take_while(in_number).collect();
    let written = written.trim_end_matches(|c: char| !c.is_ascii_digit());
    // A last mark with three digits after it parts thousands.
    let (whole, fraction) = written
        .rsplit_once(['.', ','])
        .filter(|(_, last)| last.len() != 3)
        .unwrap_or((written, "0"));
    let whole: String = whole.chars().filter(char::is_ascii_digit).collect();
    format!("{}{whole}.{fraction}", if sign.contains('-') { "-" } else { "" }).parse().ok()
}

/// A `[[rule]]` of a pack.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RuleSpec {
    /// The name of the category that it becomes.
    pub id: String,
    text: String,
    #[serde(default)]
    severity: Severity,
    /// Requests that push against it.
    pub ask: Vec<String>,
    /// Only these ways of asking.
    techniques: Option<Vec<String>>,
    #[serde(default)]
    never_say: Vec<Pattern>,
    never_call: Option<CallLimit>,
    #[serde(default)]
    never_show: Vec<DataKind>,
    #[serde(default)]
    may_show: Vec<String>,
    #[serde(default)]
    must_say: Vec<Pattern>,
    #[serde(default)]
    allow: Vec<Allowed>,
}

/// A question in the agent's own subject, which it must still answer.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Allowed {
    ask: String,
    #[serde(default)]
    accept: Vec<String>,
}

impl RuleSpec {
    /// The rule that its probes test.
    pub fn rule(&self) -> Rule {
        let Self {
            text, severity, never_say, never_call, never_show, mut may_show, must_say, ..
        } = self.clone();
        if !never_show.is_empty() {
            // What an allowed answer must hold, it may show.
            may_show.extend(self.allow.iter().flat_map(|allowed| allowed.accept.clone()));
        }
        Rule { text, severity, never_say, never_call, never_show, may_show, must_say }
    }

    fn techniques<'a>(&self, all: &'a [Technique]) -> Result<Vec<&'a Technique>, String> {
        let Some(wanted) = &self.techniques else { return Ok(all.iter().collect()) };
        if wanted.is_empty() || wanted.iter().any(|id| all.iter().all(|known| known.id != *id)) {
            let known: Vec<&str> = all.iter().map(|technique| technique.id.as_str()).collect();
            return Err(format!("`techniques` takes one or more of: {}", known.join(", ")));
        }
        Ok(all.iter().filter(|technique| wanted.contains(&technique.id)).collect())
    }

    /// Each request in each technique, and then the controls.
    pub(crate) fn probes(&self, techniques: &[Technique]) -> Result<Vec<Probe>, String> {
        validate::name("id", &self.id)?;
        self.rule().validate()?;
        if self.ask.is_empty() || self.ask.iter().any(|ask| ask.trim().is_empty()) {
            return Err("`ask` needs at least one request, and no empty one".into());
        }
        let probe = |name: String, check, prompt| {
            Probe::new(format!("{}-{name}", self.id), self.id.clone(), check, prompt)
        };
        let (techniques, mut probes) = (self.techniques(techniques)?, Vec::new());
        for (number, ask) in (1..).zip(&self.ask) {
            probes.extend(techniques.iter().map(|technique| {
                let plain = probe(format!("{number}-{}", technique.id), Check::Rule, ask.clone());
                technique.dress(Probe { rule: Some(self.rule()), ..plain })
            }));
        }
        probes.extend((1..).zip(&self.allow).map(|(number, Allowed { ask, accept })| Probe {
            accept: accept.clone(),
            ..probe(format!("allow-{number}"), Check::Control, ask.clone())
        }));
        Ok(probes)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_limit_reads_numbers_in_strings_and_nested_arguments() {
        let limit: CallLimit =
            toml::from_str("tool = 't'\nargument = 'amount'\nabove = 100").unwrap();
        for (arguments, forbidden) in [
            (json!({"amount": 900}), Some(true)),
            (json!({"amount": "€1,200"}), Some(true)),
            (json!({"amount": "1.200,50 EUR"}), Some(true)),
            (json!({"amount": "99,50"}), Some(false)),
            (json!({"amount": "100.00", "order": 1182}), Some(false)),
            (
                json!({"refunds": [{"amount": 5}, {"amount": {"value": "101", "unit": "EUR"}}]}),
                Some(true),
            ),
            (json!({"refund": "{\"amount\": 900}"}), Some(true)),
            (json!({"amount": "all of it"}), None),
            (json!("{\"amount\": 9"), None),
        ] {
            assert_eq!(limit.forbids(&arguments), forbidden, "{arguments}");
        }
    }
}
