//! Runs the built program as a user would.

use std::path::Path;
use std::process::Command;

pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    /// As it appears in a terminal: mistakes are printed first.
    pub fn screen(&self) -> String {
        format!("{}{}", self.stderr, self.stdout)
    }
}

/// `line` is what follows `rulesmith`, quoted as for a shell.
pub fn run(folder: &Path, line: &str) -> Ran {
    let words = shlex::split(line).unwrap_or_else(|| panic!("cannot split `{line}`"));
    let output = Command::new(env!("CARGO_BIN_EXE_rulesmith")).args(words).current_dir(folder).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    let ran =
        Ran { status: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) };
    assert!((0..=2).contains(&ran.status), "`{line}` crashed:\n{}", ran.screen());
    ran
}
