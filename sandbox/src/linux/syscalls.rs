//! The seccomp policy, as data. A call that is not listed here kills the process.

use libc::*;

use crate::Ability;

pub(super) struct Syscall {
    pub name: &'static str,
    pub number: c_long,
    pub when: When,
    pub reason: &'static str,
}

/// A condition on a call's arguments, which are numbered from zero.
#[derive(Clone, Copy, Debug)]
pub(super) enum When {
    Always,
    /// The first argument is a descriptor whose role has the ability.
    Granted,
    /// The first argument is this process.
    OwnProcess,
    OneOf {
        argument: u8,
        values: &'static [c_int],
    },
    Null {
        argument: u8,
    },
    /// For each `(argument, mask, value)`, the argument's masked bits equal the value.
    Bits(&'static [(u8, c_int, c_int)]),
}

macro_rules! calls {
    ($($(#[$cfg:meta])? $call:ident $(if $when:expr)? => $reason:literal,)*) => {
        &[$($(#[$cfg])? Syscall {
            name: stringify!($call).split_at("SYS_".len()).1,
            number: $call,
            when: [$($when,)? When::Always][0],
            reason: $reason,
        },)*]
    };
}

const SOCKET_TYPE: c_int = 0xf;
const ALL_BITS: c_int = !0;

/// What the allocator, threads and tokio need. None of it reaches outside the process.
pub(super) const RUNTIME: &[Syscall] = calls![
    SYS_brk => "grow the heap",
    SYS_mmap if When::Bits(&[(2, PROT_EXEC, 0), (3, MAP_ANONYMOUS, MAP_ANONYMOUS)])
        => "allocate; never a file, never executable",
    SYS_mprotect if When::Bits(&[(2, PROT_EXEC, 0)]) => "guard stacks; never executable",
    SYS_mremap => "resize a large allocation",
    SYS_munmap => "free a large allocation",
    SYS_madvise => "return freed memory; newer glibc guards stacks with it",
    SYS_clone if When::Bits(&[(0, CLONE_THREAD, CLONE_THREAD)]) => "start a thread, not a process",
    SYS_set_robust_list => "start a thread",
    SYS_rseq => "start a thread",
    SYS_sched_getaffinity => "find a new thread's stack, in glibc",
    SYS_prctl if When::OneOf { argument: 0, values: &[PR_SET_NAME, PR_SET_VMA] }
        => "name a thread or its stack",
    SYS_gettid => "name the thread in a panic",
    SYS_futex => "locks and channels",
    SYS_sched_yield => "contended locks",
    SYS_exit => "end a thread",
    SYS_exit_group => "end the process",
    SYS_rt_sigaction => "catch SIGTERM",
    SYS_rt_sigprocmask => "block signals while a thread starts",
    SYS_rt_sigreturn => "return from a signal handler",
    SYS_sigaltstack => "report a stack overflow",
    SYS_restart_syscall => "resume a wait after SIGSTOP",
    SYS_getpid => "abort",
    SYS_tgkill if When::OwnProcess => "abort",
    SYS_clock_gettime => "timestamps, where there is no vDSO",
    SYS_getrandom => "session ids, seeds and hash table keys",
    SYS_close => "drop a connection or an input",
    SYS_fcntl if When::OneOf { argument: 1, values: &[F_GETFD, F_GETFL, F_DUPFD_CLOEXEC] }
        => "tokio's checks and clones; F_SETFL could end append mode",
    SYS_epoll_create1 => "the event loop",
    SYS_epoll_ctl => "the event loop",
    #[cfg(target_arch = "x86_64")]
    SYS_epoll_wait => "the event loop",
    SYS_epoll_pwait => "the event loop",
    SYS_eventfd2 => "wake the event loop",
    SYS_socketpair if When::Bits(&[(0, ALL_BITS, AF_UNIX), (1, SOCKET_TYPE, SOCK_STREAM)])
        => "tokio's signal pipe; a datagram pair could send to a path",
];

/// Connections get unpredictable numbers, so reading and writing cannot be tied to a descriptor.
/// Each file's open mode does that job.
pub(super) fn behind(ability: Ability) -> &'static [Syscall] {
    const READ: &[Syscall] = calls![
        SYS_read => "read input",
        SYS_recvfrom => "read a connection",
    ];
    const WRITE: &[Syscall] = calls![
        SYS_write => "write output or append to the log",
        SYS_writev => "write a reply's head and body together",
        SYS_sendto if When::Null { argument: 4 } => "write to a connection, never to an address",
    ];
    const ACCEPT: &[Syscall] = calls![SYS_accept4 if When::Granted => "take a connection",];
    const SHUTDOWN: &[Syscall] = calls![SYS_shutdown => "end a connection",];
    const SYNC: &[Syscall] = calls![SYS_fdatasync if When::Granted => "make records durable",];
    const MEASURE: &[Syscall] =
        calls![SYS_fstat if When::Granted => "the log's size, and whether it was deleted",];
    match ability {
        Ability::Read => READ,
        Ability::Write => WRITE,
        Ability::Accept => ACCEPT,
        Ability::Shutdown => SHUTDOWN,
        Ability::Sync => SYNC,
        Ability::Measure => MEASURE,
    }
}

/// Calls that libraries try and can do without. They fail with the given error.
pub(super) const SOFTLY_DENIED: [(c_int, &[Syscall]); 2] = [
    (
        EACCES,
        calls![
            SYS_openat => "glibc's malloc reads /proc and /sys under load",
            #[cfg(target_arch = "x86_64")]
            SYS_open => "as openat, in musl",
            SYS_statx => "std sizes a buffer before it reads a file",
            SYS_newfstatat => "as statx",
            SYS_lseek => "as statx",
            SYS_getcwd => "a panic's backtrace shortens paths",
            #[cfg(target_arch = "x86_64")]
            SYS_readlink => "a panic's backtrace looks for the executable",
            SYS_readlinkat => "a panic's backtrace looks for the executable",
        ],
    ),
    (ENOSYS, calls![SYS_clone3 => "its flags cannot be filtered; glibc falls back to clone",]),
];
