fn main() -> std::process::ExitCode {
    retinue_local::main()
}
