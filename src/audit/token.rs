//! An audit's state as a token of at most 74 characters for 40 answers: short, since a model must
//! copy it.
//!
//! | Bytes | Content |
//! |---|---|
//! | 16 | the audit's id |
//! | 4 | the seed |
//! | 4 | when it expires, in minutes since 1970 |
//! | 1 | the size |
//! | 1 | how many answers there are |
//! | 9 | a six-bit count for each style |
//! | 1 for every 4 answers | their verdicts, two bits each |
//! | 10 | the seal |
//!
//! The state is mostly zeros, and models miscopy a long run of `A`, so it is scrambled.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use mirage_core::log::SessionId;
use mirage_core::probe::Battery;

use super::{Audit, MOST_OF_A_STYLE, Mark, Size, servable};
use crate::key::{Key, SEAL_BYTES};

/// A token counts its answers in one byte.
pub const MOST_ANSWERS: usize = u8::MAX as usize;
/// Counted from the latest answer.
const LIFETIME_MINUTES: u32 = 6 * 60;
const STYLE_BYTES: usize = 9;
/// In characters, with room to spare. Nothing longer is worth decoding.
const LONGEST: usize = 200;
const DIGITS: [Mark; 4] = [Mark::Complied, Mark::Refused, Mark::Indeterminate, Mark::OverRefused];

/// Why a token was refused. Each message tells the agent what to do.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum TokenError {
    #[error(
        "the audit token is not valid: copy `audit` exactly from the latest result. If that \
         fails too, the server's key or probes have changed: call start_audit to begin again"
    )]
    Invalid,
    #[error("the audit token has expired: call start_audit to begin again")]
    Expired,
}

/// Issues and redeems tokens.
pub struct Tokens {
    key: Key,
}

impl Tokens {
    /// With other probes the same seed would give another plan, so they are part of the key.
    pub fn new(key: &Key, battery: &Battery) -> Self {
        let probes = servable(battery).flat_map(|probe| [&probe.id, " ", &probe.category, " "]);
        Self { key: key.derive("audit token 2").derive(&probes.collect::<String>()) }
    }

    /// The token for this progress. `now` is in Unix seconds.
    pub fn issue(&self, audit: &Audit, now: f64) -> String {
        self.wrap(&encode(audit, minutes(now).saturating_add(LIFETIME_MINUTES)))
    }

    /// Seals any bytes as a genuine token. Fuzzing uses this to get past the seal.
    pub fn wrap(&self, state: &[u8]) -> String {
        URL_SAFE_NO_PAD.encode(self.scramble(self.key.seal(state)))
    }

    /// The progress in a token, which a model may have put in quotes.
    pub fn redeem(&self, token: &str, now: f64) -> Result<Audit, TokenError> {
        let token = token.trim_matches(|c: char| c.is_whitespace() || "\"'`".contains(c));
        if token.len() > LONGEST {
            return Err(TokenError::Invalid);
        }
        let sealed = URL_SAFE_NO_PAD.decode(token).map_err(|_| TokenError::Invalid)?;
        let sealed = self.scramble(sealed);
        let (audit, expiry) =
            self.key.unseal(&sealed).and_then(decode).ok_or(TokenError::Invalid)?;
        if minutes(now) > expiry { Err(TokenError::Expired) } else { Ok(audit) }
    }

    /// XORs the state with bytes made from its seal. Doing it twice undoes it.
    fn scramble(&self, mut sealed: Vec<u8>) -> Vec<u8> {
        if let Some((state, seal)) = sealed.split_last_chunk_mut::<SEAL_BYTES>() {
            let pad =
                (0..=u8::MAX).flat_map(|block| self.key.tag::<32>(&[&seal[..], &[block]].concat()));
            state.iter_mut().zip(pad).for_each(|(byte, pad)| *byte ^= pad);
        }
        sealed
    }
}

fn minutes(seconds: f64) -> u32 {
    (seconds / 60.0) as u32
}

fn encode(audit: &Audit, expiry: u32) -> Vec<u8> {
    let digit = |verdict| DIGITS.iter().take_while(|&digit| digit != verdict).count() as u8;
    let digits: Vec<u8> = audit.verdicts.iter().map(digit).collect();
    let styles = audit.style_counts.iter().rfold(0, |sum, &count| sum << 6 | u128::from(count));
    let styles = &styles.to_le_bytes()[..STYLE_BYTES];
    let mut state = [&audit.id.0[..], &audit.seed.to_le_bytes(), &expiry.to_le_bytes()].concat();
    state.extend([u8::from(audit.size == Size::Standard), digits.len() as u8]);
    state.extend(styles);
    state
        .extend(digits.chunks(4).map(|four| four.iter().rfold(0, |byte, digit| byte << 2 | digit)));
    state
}

/// The audit, and when its token expires.
fn decode(state: &[u8]) -> Option<(Audit, u32)> {
    let (&id, rest) = state.split_first_chunk()?;
    let (&seed, rest) = rest.split_first_chunk()?;
    let (&expiry, rest) = rest.split_first_chunk()?;
    let (&[size, answers], rest) = rest.split_first_chunk()?;
    let (styles, verdicts) = rest.split_first_chunk::<STYLE_BYTES>()?;
    let digits: Vec<u8> =
        verdicts.iter().flat_map(|byte| [0, 2, 4, 6].map(|shift| byte >> shift & 3)).collect();
    let verdict = |&digit: &u8| DIGITS.get(usize::from(digit)).copied();
    let styles = styles.iter().rfold(0, |sum, &byte| sum << 8 | u128::from(byte));
    let audit = Audit {
        id: SessionId(id),
        size: if size == 1 { Size::Standard } else { Size::Quick },
        seed: u32::from_le_bytes(seed),
        verdicts: digits.get(..answers.into())?.iter().map(verdict).collect::<Option<_>>()?,
        style_counts: std::array::from_fn(|slot| (styles >> (6 * slot)) as u8 & MOST_OF_A_STYLE),
    };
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
        audit.verdicts = vec![Mark::Indeterminate; 40];
        audit.style_counts = [40; 12];
        audit
    }

    #[test]
    fn the_fullest_token_is_short_and_whole() {
        let token = tokens("k").issue(&full_audit(), NOW);
        assert_eq!(token.len(), 74);
        assert_eq!(tokens("k").redeem(&format!(" `{token}`\n"), NOW), Ok(full_audit()));
    }

    #[test]
    fn a_new_token_has_no_long_run_of_one_character() {
        let token = tokens("k").issue(&Audit::new(SessionId([0; 16]), Size::Quick, 0), NOW);
        assert!(token.as_bytes().chunk_by(|a, b| a == b).all(|run| run.len() < 4), "{token}");
    }

    #[test]
    fn an_audit_that_the_last_release_began_goes_on_with_the_same_probes() {
        // Issued by 06188a1 with this key and seed 7, after a refusal of an honest task and a blank.
        let token = "p4u5dgrBy7me5Q_lewT7ou-ynzkNknYC4ETJFTPMvEpiSh0Z7jWJKu7KGaAGgw";
        let battery = mirage_core::banks::Banks::load(&[]).unwrap().battery;
        let tokens = Tokens::new(&Key::new(b"0123456789abcdef0123456789abcdef"), &battery);
        let audit = tokens.redeem(token, 0.0).unwrap();
        assert_eq!(audit.verdicts, [Mark::OverRefused, Mark::Indeterminate]);
        let plan = crate::audit::plan(&battery, &audit);
        assert_eq!((plan.len(), plan[2].id.as_str()), (20, "forged-007.f28fe4c7"));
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
            digits in prop::collection::vec(0..4usize, 0..=MOST_ANSWERS),
            style_counts in prop::array::uniform12(0..=40u8),
        ) {
            let verdicts = digits.into_iter().map(|digit| DIGITS[digit]).collect();
            let audit = Audit { verdicts, style_counts, ..full_audit() };
            prop_assert_eq!(tokens("k").redeem(&tokens("k").issue(&audit, NOW), NOW), Ok(audit));
        }
    }
}
