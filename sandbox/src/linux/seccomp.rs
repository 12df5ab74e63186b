//! Compiles the tables in `syscalls` and installs them.

use std::collections::BTreeMap;
use std::error::Error;
use std::os::fd::{AsRawFd, BorrowedFd};

use nix::errno::Errno;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

use super::syscalls::{RUNTIME, SOFTLY_DENIED, Syscall, When, behind};
use crate::{Role, Rule};

type Table = BTreeMap<i64, Vec<SeccompRule>>;

pub(super) fn enter(kept: &[(Role, BorrowedFd<'_>)]) -> Result<String, String> {
    install(kept).map(|()| "seccomp".into()).map_err(|cause| format!("seccomp: {cause}"))
}

/// A filter has one action, so they are stacked, and the kernel takes the strictest answer.
fn install(kept: &[(Role, BorrowedFd<'_>)]) -> Result<(), Box<dyn Error>> {
    let mut survivable = Table::new();
    add(&mut survivable, RUNTIME, 0)?;
    for (role, fd) in kept {
        for &ability in role.abilities() {
            add(&mut survivable, behind(ability), fd.as_raw_fd())?;
        }
    }
    for (errno, calls) in SOFTLY_DENIED {
        let mut denied = Table::new();
        add(&mut denied, calls, 0)?;
        survivable.extend(denied.clone());
        apply(denied, SeccompAction::Errno(errno.cast_unsigned()), SeccompAction::Allow)?;
    }
    // Last, because it forbids installing another.
    apply(survivable, SeccompAction::Allow, SeccompAction::KillProcess)
}

fn apply(table: Table, listed: SeccompAction, other: SeccompAction) -> Result<(), Box<dyn Error>> {
    let filter = SeccompFilter::new(table, other, listed, std::env::consts::ARCH.try_into()?)?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}

fn add(table: &mut Table, calls: &[Syscall], fd: i32) -> Result<(), BackendError> {
    for call in calls {
        let known = table.entry(call.number).or_default();
        for rule in alternatives(call.when, fd)? {
            if !known.contains(&rule) {
                known.push(rule);
            }
        }
    }
    Ok(())
}

/// The call passes if any one rule holds, or if there are none.
fn alternatives(when: When, fd: i32) -> Result<Vec<SeccompRule>, BackendError> {
    let bits = |value: i32| u64::from(value.cast_unsigned());
    let masked = |&(argument, mask, value): &(u8, i32, i32)| {
        let test = SeccompCmpOp::MaskedEq(bits(mask));
        SeccompCondition::new(argument, SeccompCmpArgLen::Dword, test, bits(value))
    };
    let equals = |argument, value| SeccompRule::new(vec![masked(&(argument, !0, value))?]);
    Ok(match when {
        When::Always => Vec::new(),
        When::Granted => vec![equals(0, fd)?],
        When::OwnProcess => vec![equals(0, std::process::id().cast_signed())?],
        When::OneOf { argument, values } => {
            values.iter().map(|&value| equals(argument, value)).collect::<Result<_, _>>()?
        }
        When::Null { argument } => {
            let null =
                SeccompCondition::new(argument, SeccompCmpArgLen::Qword, SeccompCmpOp::Eq, 0);
            vec![SeccompRule::new(vec![null?])?]
        }
        When::Bits(tests) => {
            vec![SeccompRule::new(tests.iter().map(masked).collect::<Result<_, _>>()?)?]
        }
    })
}

pub(super) fn rules() -> Vec<Rule> {
    let rule = |subject: &str, action: String, reason| Rule {
        mechanism: "seccomp",
        subject: subject.into(),
        action,
        reason,
    };
    let abilities = Role::ALL.iter().flat_map(|role| role.abilities());
    let allowed = RUNTIME.iter().chain(abilities.flat_map(|&ability| behind(ability)));
    let allowed: BTreeMap<_, _> = allowed.map(|call| (call.name, call)).collect();
    let allowed = allowed.into_values().map(|call| match call.when {
        When::Always => rule(call.name, "allow".into(), call.reason),
        when => rule(call.name, format!("allow if {when:?}"), call.reason),
    });
    let denied = SOFTLY_DENIED.into_iter().flat_map(|(errno, calls)| {
        let action = format!("fail with {:?}", Errno::from_raw(errno));
        calls.iter().map(move |call| rule(call.name, action.clone(), call.reason))
    });
    allowed.chain(denied).chain([rule("*", "kill".into(), "nothing else is needed")]).collect()
}
