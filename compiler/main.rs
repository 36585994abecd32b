fn main() -> std::process::ExitCode {
    // SAFETY: no other thread has started.
    unsafe { bloss_player::quiet_graphics_drivers() };
    bloss_cli::main()
}
