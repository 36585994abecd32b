/// It takes huge pages where it can, which spares a bake most of its page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // SAFETY: no other thread has started.
    unsafe { bloss_player::quiet_graphics_drivers() };
    bloss_cli::main()
}
