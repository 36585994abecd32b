fn main() -> std::process::ExitCode {
    bloss_player::main()
}
