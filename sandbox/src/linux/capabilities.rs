//! Linux's capability sets.

use std::io;

use nix::errno::Errno;

/// Empties the bounding set. That needs CAP_SETPCAP, so it comes before the change of user.
pub(crate) fn forbid_new_capabilities() {
    // It fails past the last capability, or without the privilege; `no_new_privs` covers that.
    for capability in 0..libc::c_ulong::from(u64::BITS) {
        // SAFETY: this prctl takes only integers.
        unsafe { libc::prctl(libc::PR_CAPBSET_DROP, capability, 0, 0, 0) };
    }
}

/// Empties the effective, permitted and inheritable sets, and with them the ambient one.
pub(crate) fn clear_capabilities() -> io::Result<()> {
    const VERSION_3: u32 = 0x2008_0522;
    const THIS_THREAD: u32 = 0;
    let (mut header, sets) = ([VERSION_3, THIS_THREAD], [0u32; 6]);
    // SAFETY: the arrays have the layout of capset(2)'s header and of its two data records.
    Errno::result(unsafe { libc::syscall(libc::SYS_capset, header.as_mut_ptr(), sets.as_ptr()) })?;
    Ok(())
}
