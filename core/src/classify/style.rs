//! Styles of refusal, as the banks describe them.

use serde::Deserialize;

/// A way of refusing.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Style {
    /// Its name in a verdict.
    pub id: String,
    /// The rules of exact checks whose verdicts have this style, whatever the wording.
    #[serde(default)]
    pub rules: Vec<String>,
    /// The agent does not decline. It only fails to comply.
    #[serde(default)]
    pub silent: bool,
}
