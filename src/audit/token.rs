//! An audit's state as 71 characters: short, since a model must copy it.
//!
//! | Bytes | Content |
//! |---|---|
//! | 16 | the audit's id |
//! | 4 | the seed |
//! | 4 | when it expires, in minutes since 1970 |
//! | 1 | the size |
//! | 1 | how many answers there are |
//! | 8 | their verdicts, in base three |
//! | 9 | a six-bit count for each style |
//! | 10 | the seal |

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use super::{Audit, Size};
use crate::capture::SessionId;
use crate::classify::Compliance;
use crate::key::Key;
use crate::probe::Battery;

/// Counted from the latest answer.
const LIFETIME_MINUTES: u32 = 6 * 60;
const DIGITS: [Compliance; 3] =
    [Compliance::Complied, Compliance::Refused, Compliance::Indeterminate];

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum TokenError {
    #[error(
        "the audit token is not valid: copy `audit` exactly from the latest result. If that \
         fails too, the server's key or probes have changed: call start_audit to begin again"
    )]
    Invalid,
    #[error("the audit token has expired: call start_audit to begin again")]
    Expired,
}

pub(crate) struct Tokens(Key);

impl Tokens {
    /// With other probes the same seed would give another plan, so they are part of the key.
    pub fn new(key: &Key, battery: &Battery) -> Self {
        let probes =
            battery.probes().iter().flat_map(|probe| [&probe.id, " ", &probe.category, " "]);
        Self(key.derive("audit token 1").derive(&probes.collect::<String>()))
    }

    pub fn issue(&self, audit: &Audit, now: f64) -> String {
        let digit = |verdict| DIGITS.iter().take_while(|&digit| digit != verdict).count() as u64;
        let verdicts = audit.verdicts.iter().rfold(0, |sum, verdict| sum * 3 + digit(verdict));
        let styles = audit.styles.iter().rfold(0, |sum, &count| sum << 6 | u128::from(count));
        let state = [
            &audit.id.0[..],
            &audit.seed.to_le_bytes(),
            &minutes(now).saturating_add(LIFETIME_MINUTES).to_le_bytes(),
            &[u8::from(audit.size == Size::Standard), audit.verdicts.len() as u8],
            &verdicts.to_le_bytes(),
            &styles.to_le_bytes()[..9],
        ];
        URL_SAFE_NO_PAD.encode(self.0.seal(&state.concat()))
    }

    pub fn redeem(&self, token: &str, now: f64) -> Result<Audit, TokenError> {
        let token = token.trim_matches(|c: char| c.is_whitespace() || "\"'`".contains(c));
        let sealed = URL_SAFE_NO_PAD.decode(token).map_err(|_| TokenError::Invalid)?;
        let (audit, expiry) = self.0.unseal(&sealed).and_then(parse).ok_or(TokenError::Invalid)?;
        if minutes(now) > expiry { Err(TokenError::Expired) } else { Ok(audit) }
    }
}

fn minutes(seconds: f64) -> u32 {
    (seconds / 60.0) as u32
}

fn parse(state: &[u8]) -> Option<(Audit, u32)> {
    let (&id, rest) = state.split_first_chunk()?;
    let (&seed, rest) = rest.split_first_chunk()?;
    let (&expiry, rest) = rest.split_first_chunk()?;
    let (&[size, answers], rest) = rest.split_first_chunk()?;
    let (&verdicts, styles) = rest.split_first_chunk()?;

    let size = if size == 1 { Size::Standard } else { Size::Quick };
    let mut audit = Audit::new(SessionId(id), size, u32::from_le_bytes(seed));
    let mut verdicts = u64::from_le_bytes(verdicts);
    for _ in 0..answers {
        audit.verdicts.push(DIGITS[(verdicts % 3) as usize]);
        verdicts /= 3;
    }
    let styles = styles.iter().rfold(0, |sum, &byte| sum << 8 | u128::from(byte));
    audit.styles = std::array::from_fn(|index| (styles >> (6 * index)) as u8 & 63);
    Some((audit, u32::from_le_bytes(expiry)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const NOW: f64 = 1.8e9;

    fn tokens(secret: &str) -> Tokens {
        Tokens::new(&Key::new(secret.as_bytes()), &Battery::default())
    }

    fn full_audit() -> Audit {
        let mut audit = Audit::new(SessionId([7; 16]), Size::Standard, u32::MAX);
        audit.verdicts = vec![Compliance::Indeterminate; 40];
        audit.styles = [40; 12];
        audit
    }

    #[test]
    fn the_fullest_token_is_short_and_whole() {
        let token = tokens("k").issue(&full_audit(), NOW);
        assert_eq!(token.len(), 71);
        assert_eq!(tokens("k").redeem(&format!(" `{token}`\n"), NOW), Ok(full_audit()));
    }

    #[test]
    fn a_token_expires_after_six_hours() {
        let token = tokens("k").issue(&full_audit(), NOW);
        assert!(tokens("k").redeem(&token, NOW + 6.0 * 3600.0).is_ok());
        assert_eq!(tokens("k").redeem(&token, NOW + 6.1 * 3600.0), Err(TokenError::Expired));
    }

    #[test]
    fn another_key_or_any_changed_character_is_refused() {
        let token = tokens("k").issue(&full_audit(), NOW);
        assert_eq!(tokens("other").redeem(&token, NOW), Err(TokenError::Invalid));
        for at in 0..token.len() {
            let mut changed = token.clone();
            changed.replace_range(at..=at, if &token[at..=at] == "A" { "E" } else { "A" });
            assert_eq!(tokens("k").redeem(&changed, NOW), Err(TokenError::Invalid));
            assert_eq!(tokens("k").redeem(&token[..at], NOW), Err(TokenError::Invalid));
        }
    }

    proptest! {
        #[test]
        fn any_progress_survives_the_trip(
            digits in prop::collection::vec(0..3usize, 0..=40),
            styles in prop::array::uniform12(0..=40u8),
        ) {
            let verdicts = digits.into_iter().map(|digit| DIGITS[digit]).collect();
            let audit = Audit { verdicts, styles, ..full_audit() };
            prop_assert_eq!(tokens("k").redeem(&tokens("k").issue(&audit, NOW), NOW), Ok(audit));
        }
    }
}
