fn main() -> std::process::ExitCode {
    retinue_documents::main()
}
