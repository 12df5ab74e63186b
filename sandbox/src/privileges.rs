//! Leaving root.

use std::io;

use nix::errno::Errno;
use nix::unistd::{Uid, User, geteuid, setgid, setuid};

use crate::{Error, system};

/// Becomes `user`, if one is given, and gives up every capability either way.
pub fn irrevocably_drop_privileges(user: Option<&User>) -> Result<(), Error> {
    system::forbid_new_capabilities();
    if let Some(user) = user.filter(|user| user.uid != geteuid()) {
        let group = user.gid.as_raw();
        // SAFETY: the pointer is to one live group id, and the count is one.
        let status = unsafe { libc::setgroups(1, &raw const group) };
        Errno::result(status).map_err(Error::of("leave root's groups"))?;
        setgid(user.gid).map_err(Error::of("change group"))?;
        setuid(user.uid).map_err(Error::of("change user"))?;
    }
    system::clear_capabilities().map_err(Error::of("give up capabilities"))?;
    if user.is_some_and(|user| !user.uid.is_root()) && setuid(Uid::from_raw(0)).is_ok() {
        return Err(Error::of("leave root")(io::Error::other("it could be regained")));
    }
    Ok(())
}
