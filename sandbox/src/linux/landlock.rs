//! A Landlock ruleset that handles every access and grants none.

use landlock::{
    ABI, Access, AccessFs, AccessNet, LandlockStatus, RestrictionStatus, Ruleset, RulesetAttr,
    RulesetError, RulesetStatus, Scope,
};

use crate::Rule;

/// The newest ABI that we ask for. Any older one counts as full: seccomp denies the difference.
const WANTED: ABI = ABI::V6;

fn deny_everything() -> Result<RestrictionStatus, RulesetError> {
    Ruleset::default()
        .handle_access(AccessFs::from_all(WANTED))?
        .handle_access(AccessNet::from_all(WANTED))?
        .scope(Scope::from_all(WANTED))?
        .create()?
        .restrict_self()
}

pub(super) fn enter() -> Result<String, String> {
    let status = deny_everything().map_err(|cause| format!("Landlock: {cause}"))?;
    // The crate reports success even where it could do nothing.
    match (status.ruleset, status.landlock) {
        (RulesetStatus::NotEnforced, LandlockStatus::NotEnabled) => {
            Err("Landlock: it is switched off; add it to the kernel's lsm= parameter".into())
        }
        (RulesetStatus::NotEnforced, _) => {
            Err("Landlock: the kernel is older than 5.13, or a container hides it".into())
        }
        _ => Ok("Landlock".into()),
    }
}

pub(super) fn rules() -> Vec<Rule> {
    let deny = |subject: String, reason| Rule {
        mechanism: "landlock",
        subject,
        action: "deny".into(),
        reason,
    };
    let files = AccessFs::from_all(WANTED).iter().map(|access| format!("{access:?}"));
    let network = AccessNet::from_all(WANTED).iter().map(|access| format!("{access:?}"));
    let scopes = Scope::from_all(WANTED).iter().map(|scope| format!("{scope:?}"));
    (files.map(|access| deny(access, "no path is used after bootstrap")))
        .chain(network.map(|access| deny(access, "listeners are bound during bootstrap")))
        .chain(scopes.map(|scope| deny(scope, "no other process is contacted")))
        .collect()
}
