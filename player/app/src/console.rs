//! Standard output and standard error. `println!` and its kin would panic on a closed pipe or a full disk.

use crate::Error;
use std::io::{self, Write};

/// Writes a result. A reader that has closed the pipe has had all that it wants.
pub fn print(bytes: &[u8]) -> Result<(), Error> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::Output(error)),
        _ => Ok(()),
    }
}

/// Writes a line to standard error. There is nowhere to report a failure of that.
pub fn tell(line: &str) {
    _ = writeln!(io::stderr(), "{line}");
}
