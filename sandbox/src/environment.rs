//! Secrets that arrive in the environment.

use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use zeroize::{Zeroize, Zeroizing};

/// Returns a variable's value and wipes the original, which `ps e` would otherwise show.
///
/// The original stays unless the process is known to have one thread.
pub fn take_secret_variable(name: &CStr) -> Option<Zeroizing<Vec<u8>>> {
    if num_threads::is_single_threaded() != Some(true) {
        let value = std::env::var_os(OsStr::from_bytes(name.to_bytes()))?;
        return Some(Zeroizing::new(value.into_vec()));
    }
    // SAFETY: there is one thread, so nothing else uses the environment. `getenv` returns null or a
    // terminated string in writable memory, and only the bytes before its end are touched.
    let original = unsafe {
        let start = libc::getenv(name.as_ptr());
        if start.is_null() {
            return None;
        }
        std::slice::from_raw_parts_mut(start.cast::<u8>(), libc::strlen(start))
    };
    let value = Zeroizing::new(original.to_vec());
    original.zeroize();
    Some(value)
}
