fn main() -> std::process::ExitCode {
    retinue_tables::main()
}
