fn main() -> std::process::ExitCode {
    bloss_cli::main()
}
