use clap::Args;

use super::{Done, Output};
use crate::compile::Compiler;
use crate::diagnostic::list;
use crate::people::People;
use crate::report;
use crate::rules::Rules;

#[derive(Args)]
pub struct Diff {
    /// The set before
    #[arg(value_name = "SET")]
    old: String,
    /// The set after. Several are stacked
    #[arg(value_name = "SET", required = true)]
    new: Vec<String>,
}

impl Diff {
    pub fn run(self, output: Output) -> Done {
        let (old, new) = (Rules::load([self.old])?, Rules::load(&self.new)?);
        let compilers = [&old, &new].map(|rules| Compiler::new(&rules.stack));
        let diff = crate::diff::diff(&People::new(&compilers[0]), &People::new(&compilers[1]));
        let [old, new] = [&old, &new].map(|rules| list(rules.stack.tops().map(|set| &set.title), "with"));
        output.result(&diff, || report::diff([&old, &new], &diff))
    }
}
