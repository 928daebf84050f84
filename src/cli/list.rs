//! `rulesmith list`

use std::path::PathBuf;

use clap::Args;

use super::subject::Sets;
use super::{Done, Output};
use crate::compile::Compiler;
use crate::project::files::Disk;
use crate::project::load::Loader;
use crate::query::describe;
use crate::render;

#[derive(Args)]
pub struct List {
    /// The same as -r
    #[arg(value_name = "SET")]
    named: Vec<PathBuf>,
    #[command(flatten)]
    sets: Sets,
    /// List the rule sets that come with rulesmith
    #[arg(long, conflicts_with_all = ["named", "sets"])]
    shipped: bool,
}

impl List {
    pub fn run(mut self, output: Output) -> Done {
        self.sets.sets.append(&mut self.named);
        if self.shipped || self.sets.are_missing() {
            return list_shipped(output);
        }

        let rules = self.sets.load()?;
        let compiler = Compiler::new(&rules.stack);
        let contents = describe::list(&compiler).woven(&compiler);
        output.result(&contents, || {
            render::listing(&contents.title, &contents.entries)
        })
    }
}

fn list_shipped(output: Output) -> Done {
    let mut loader = Loader::new(&Disk);
    let sets = loader.all_shipped();
    output.result(&describe::shipped(&sets), || render::shipped(&sets))
}
