//! Which sets `check` and `test` go through.

use std::path::PathBuf;

use clap::Args;

use crate::analysis::check::check_sets;
use crate::base::diagnostic::Diagnostic;
use crate::project::load::Loader;
use crate::project::people::People;

#[derive(Args)]
pub struct EachSet {
    /// Each is taken on its own
    #[arg(value_name = "SET")]
    each: Vec<PathBuf>,
    /// Sets to take together, as one stack
    #[arg(short = 'r', long = "rules", value_name = "SET")]
    stacked: Vec<PathBuf>,
}

impl EachSet {
    fn named(&self) -> Vec<PathBuf> {
        if self.each.is_empty() && self.stacked.is_empty() {
            vec![".".into()]
        } else {
            self.each.clone()
        }
    }

    /// The files and folders whose change could change the result.
    pub fn paths(&self, loader: &Loader) -> Vec<PathBuf> {
        self.named()
            .iter()
            .chain(&self.stacked)
            .chain(&loader.files_read)
            .cloned()
            .collect()
    }

    /// Checks each set against its own stack, and hands those without mistakes to `visit`, which
    /// may find more.
    pub fn check(
        &self,
        loader: &mut Loader,
        warns: bool,
        visit: impl FnMut(&People, usize) -> Vec<Diagnostic>,
    ) -> Vec<Diagnostic> {
        check_sets(loader, &self.named(), &self.stacked, warns, visit)
    }
}
