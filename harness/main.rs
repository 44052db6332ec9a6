//! The `ard-conformance` command.

fn main() -> std::process::ExitCode {
    ard_conformance::main()
}
