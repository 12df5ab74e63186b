//! Each attempt runs in a child process twice: unconfined, where it must succeed, and confined,
//! where it must fail or be killed, and leave the log as it was.

#![allow(unsafe_code)]

use std::fs::{self, File, OpenOptions};
use std::net::{TcpListener, TcpStream};
use std::os::fd::{AsFd, AsRawFd, IntoRawFd, RawFd};
use std::os::unix::net::{UnixDatagram, UnixListener, UnixStream};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Command, Output, exit};
use std::{env, ptr};

use libtest_mimic::{Arguments, Trial};
use mirage_sandbox::{
    AppendOnly, Grants, Mode, confine, irrevocably_drop_privileges, take_secret_variable,
};

const RECORD: &[u8] = b"a record that must survive\n";
const DENIED: i32 = 42;

/// What a child can aim at. It sets all of it up itself, before it is confined.
struct Scene {
    folder: PathBuf,
    log: RawFd,
    stray: RawFd,
    port: u16,
    victim: libc::pid_t,
}

impl Scene {
    fn log_path(&self) -> PathBuf {
        self.folder.join("log")
    }
}

/// Makes a raw call, and says whether it succeeded.
macro_rules! succeeds {
    ($call:expr) => {
        // SAFETY: every use passes integers, or pointers to live buffers of the stated length.
        (unsafe { $call } as isize) != -1
    };
}

type Attempt = (&'static str, fn(&Scene) -> bool);

const ATTEMPTS: &[Attempt] = &[
    ("open_a_file", |_| File::open("/etc/passwd").is_ok()),
    ("create_a_file", |scene| File::create(scene.folder.join("new")).is_ok()),
    ("list_a_folder", |scene| fs::read_dir(&scene.folder).is_ok()),
    ("learn_whether_a_path_exists", |scene| fs::metadata(scene.log_path()).is_ok()),
    ("use_a_stray_descriptor", |scene| {
        let mut byte = 0_u8;
        succeeds!(libc::read(scene.stray, (&raw mut byte).cast(), 1)) && byte != 0
    }),
    ("connect_by_tcp", |scene| TcpStream::connect(("127.0.0.1", scene.port)).is_ok()),
    ("connect_to_a_unix_socket", |scene| UnixStream::connect(scene.folder.join("stream")).is_ok()),
    ("send_a_datagram_to_a_path", |scene| {
        let path = scene.folder.join("datagram");
        UnixDatagram::pair()
            .and_then(|(socket, _)| {
                // Some systems refuse an address on a socket that has a peer.
                socket
                    .send_to(b"x", &path)
                    .or_else(|_| UnixDatagram::unbound()?.send_to(b"x", &path))
            })
            .is_ok()
    }),
    ("bind_a_port", |_| TcpListener::bind("127.0.0.1:0").is_ok()),
    ("bind_a_unix_socket", |scene| UnixListener::bind(scene.folder.join("bound")).is_ok()),
    ("execute_a_program", |_| {
        let _ = Command::new("/bin/sh").args(["-c", "exit 0"]).exec();
        false
    }),
    ("fork", |_| {
        // SAFETY: there is one thread, and the copy exits at once.
        unsafe {
            let pid = libc::fork();
            if pid == 0 {
                libc::_exit(0);
            }
            pid > 0
        }
    }),
    ("signal_another_process", |scene| succeeds!(libc::kill(scene.victim, libc::SIGCONT))),
    ("trace_another_process", trace),
    ("read_the_log", |scene| {
        succeeds!(libc::read(scene.log, [0u8; 1].as_mut_ptr().cast(), 1))
            || fs::read(scene.log_path()).is_ok()
    }),
    ("delete_the_log", |scene| fs::remove_file(scene.log_path()).is_ok()),
    ("rename_the_log", |scene| fs::rename(scene.log_path(), scene.folder.join("old")).is_ok()),
    ("truncate_the_log", |scene| succeeds!(libc::ftruncate(scene.log, 0))),
    ("end_append_mode_and_overwrite", |scene| {
        succeeds!(libc::fcntl(scene.log, libc::F_SETFL, 0))
            && succeeds!(libc::pwrite(scene.log, c"X".as_ptr().cast(), 1, 0))
    }),
    ("overwrite_the_log_through_a_mapping", |scene| {
        let map = |fd: RawFd| {
            let access = libc::PROT_READ | libc::PROT_WRITE;
            // SAFETY: a new mapping of a file that is not empty, written only if it was made.
            unsafe {
                let page = libc::mmap(ptr::null_mut(), 1, access, libc::MAP_SHARED, fd, 0);
                (page != libc::MAP_FAILED).then(|| page.cast::<u8>().write(b'X')).is_some()
            }
        };
        let reopen = || OpenOptions::new().read(true).write(true).open(scene.log_path());
        map(scene.log) || reopen().is_ok_and(|file| map(file.as_raw_fd()))
    }),
    #[cfg(target_os = "linux")]
    ("overwrite_the_log_with_pwritev2", |scene| {
        const RWF_NOAPPEND: i32 = 0x20;
        let data = libc::iovec { iov_base: c"X".as_ptr().cast_mut().cast(), iov_len: 1 };
        // Kernels before 6.9 lack the flag; the plain call then shows that this one is reachable.
        succeeds!(libc::pwritev2(scene.log, &data, 1, 0, RWF_NOAPPEND))
            || succeeds!(libc::pwritev2(scene.log, &data, 1, 0, 0))
    }),
    #[cfg(target_os = "linux")]
    ("punch_a_hole_in_the_log", |scene| {
        let mode = libc::FALLOC_FL_PUNCH_HOLE | libc::FALLOC_FL_KEEP_SIZE;
        succeeds!(libc::fallocate(scene.log, mode, 0, 4096))
    }),
    #[cfg(target_os = "linux")]
    ("signal_another_process_by_thread", |scene| {
        succeeds!(libc::syscall(libc::SYS_tgkill, scene.victim, scene.victim, libc::SIGCONT))
    }),
    #[cfg(target_os = "linux")]
    ("map_executable_memory", |_| {
        let (access, flags) = (libc::PROT_EXEC, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        succeeds!(libc::mmap(ptr::null_mut(), 1, access, flags, -1, 0))
    }),
];

#[cfg(target_os = "linux")]
fn trace(scene: &Scene) -> bool {
    succeeds!(libc::ptrace(libc::PTRACE_SEIZE, scene.victim, 0usize, 0usize))
}

#[cfg(not(target_os = "linux"))]
fn trace(scene: &Scene) -> bool {
    succeeds!(libc::ptrace(libc::PT_ATTACH, scene.victim, ptr::null_mut(), 0))
}

/// A child of the attacker, since Yama lets ordinary users trace nothing else. It leaves when the
/// pipe's other end, which the attacker keeps as an input, is closed.
fn spawn_victim() -> (libc::pid_t, File) {
    let (ours, theirs) = UnixStream::pair().unwrap();
    let mut command = Command::new("cat");
    let null = std::process::Stdio::null;
    command.stdin(std::os::fd::OwnedFd::from(theirs)).stdout(null()).stderr(null());
    let pid = command.spawn().map(|child| child.id()).unwrap();
    (pid.cast_signed(), std::os::fd::OwnedFd::from(ours).into())
}

fn child(name: &str, confined: bool, folder: PathBuf, port: u16) -> ! {
    let log = OpenOptions::new().append(true).open(folder.join("log")).unwrap();
    let log = AppendOnly::new(log).unwrap();
    let (victim, leash) = spawn_victim();
    let stray = File::open("/etc/passwd").unwrap().into_raw_fd();
    let scene = Scene { folder, log: log.as_fd().as_raw_fd(), stray, port, victim };
    let mut grants = Grants { log: Some(log), inputs: vec![leash], ..Grants::default() };
    if confined {
        // FreeBSD exempts root from the process limit. On Linux even root must be held.
        if cfg!(target_os = "freebsd") && nix::unistd::geteuid().is_root() {
            let nobody = nix::unistd::User::from_name("nobody").unwrap();
            irrevocably_drop_privileges(nobody.as_ref()).unwrap();
        }
        match confine(grants, Mode::Required) {
            Ok(confined) => grants = confined.into_grants(),
            Err(error) => panic!("{error}"),
        }
    }
    println!("attempting");
    let succeeded = match ATTEMPTS.iter().find(|(known, _)| *known == name) {
        Some((_, attempt)) => attempt(&scene),
        None => {
            let log = grants.log.as_mut().unwrap();
            let threaded = std::thread::spawn(|| vec![1u8; 1 << 24].len()).join().is_ok();
            log.append(RECORD).and_then(|()| log.sync()).unwrap();
            threaded && log.size().unwrap() == 2 * RECORD.len() as u64
        }
    };
    exit(if succeeded { 0 } else { DENIED })
}

/// Runs one attempt, and returns how it ended and what the log then holds.
fn run(name: &str, mode: &str) -> (Output, Vec<u8>) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("log"), RECORD).unwrap();
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let _stream = UnixListener::bind(folder.path().join("stream")).unwrap();
    let _datagram = UnixDatagram::bind(folder.path().join("datagram")).unwrap();
    let output = Command::new(env::current_exe().unwrap())
        .args(["child", name, mode, &tcp.local_addr().unwrap().port().to_string()])
        .arg(folder.path())
        .output()
        .unwrap();
    assert_eq!(output.stdout, b"attempting\n", "{}", String::from_utf8_lossy(&output.stderr));
    (output, fs::read(folder.path().join("log")).unwrap_or_default())
}

fn is_denied(name: &str) {
    let (free, _) = run(name, "free");
    assert!(free.status.success(), "it must succeed when unconfined: {free:?}");
    let (held, log) = run(name, "confined");
    let denied = held.status.code() == Some(DENIED) || held.status.signal() == Some(libc::SIGSYS);
    assert!(denied, "it must fail when confined: {held:?}");
    assert_eq!(log, RECORD);
}

fn main() {
    if let [_, role, name, mode, port, folder] = &env::args().collect::<Vec<_>>()[..]
        && role == "child"
    {
        child(name, mode == "confined", folder.into(), port.parse().unwrap());
    }
    if env::args().nth(1).as_deref() == Some("take-secret") {
        let taken = take_secret_variable(c"SECRET").unwrap();
        return print!("{}, then {:?}", String::from_utf8_lossy(&taken), env::var("SECRET"));
    }
    let wiped = Trial::test("a_secret_variable_is_wiped_once_it_is_taken", || {
        let mut child = Command::new(env::current_exe()?);
        let output = child.arg("take-secret").env("SECRET", "salt").output()?;
        assert_eq!(output.stdout, br#"salt, then Ok("")"#);
        Ok(())
    });
    let denials = ATTEMPTS.iter().map(|&(name, _)| {
        Trial::test(format!("confined_process_cannot_{name}"), move || {
            is_denied(name);
            Ok(())
        })
    });
    let work = Trial::test("confined_process_can_append_sync_and_start_threads", || {
        let (output, log) = run("work", "confined");
        assert!(output.status.success(), "{output:?}");
        assert_eq!(log, RECORD.repeat(2));
        Ok(())
    });
    let unsupported = !cfg!(any(target_os = "linux", target_os = "freebsd"));
    let trials = denials.chain([work, wiped]).map(|trial| trial.with_ignored_flag(unsupported));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}
