//! The `bsphere` program. Everything it does is in the library.

fn main() -> std::process::ExitCode {
    bsphere::cli::main()
}
