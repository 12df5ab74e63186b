#![forbid(unsafe_code)]

fn main() -> std::process::ExitCode {
    mirage_audit::main()
}
