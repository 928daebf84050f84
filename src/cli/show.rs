use clap::Args;

use super::subject::Sets;
use super::{Done, Output};
use crate::compile::{Compiler, Space};
use crate::diagnostic::{Code, Diagnostic};
use crate::people::People;
use crate::request::{Request, typed_name};
use crate::{describe, report};

#[derive(Args)]
pub struct Show {
    /// What to show. If two things share a name, start with its kind: career Scout
    #[arg(required = true, value_name = "NAME")]
    words: Vec<String>,
    #[command(flatten)]
    sets: Sets,
}

impl Show {
    pub fn run(self, output: Output) -> Done {
        let rules = self.sets.load()?;
        let compiler = Compiler::new(&rules.stack);
        let everything = || {
            Space::ALL
                .into_iter()
                .flat_map(|space| compiler.catalog.all(space).map(move |(id, found)| (space, id, found)))
        };
        let name = typed_name(&self.words.join(" "));
        let with_kind = |kind: &str, own: &str| crate::name::Key::new(&format!("{kind} {own}")) == name.key;
        let found = everything()
            .find(|(.., found)| *found.name == name)
            .or_else(|| everything().find(|(.., found)| with_kind(found.keyword.word(), &found.name.text)));
        let description = match found {
            Some((space, id, _)) if space != Space::Rule => describe::other(&People::new(&compiler), id),
            _ => {
                let request = Request::new(&[found.map_or(&name.text, |(.., rule)| &rule.name.text)])?;
                let unknown = || {
                    Diagnostic::request(Code::UnknownName, format!("There is nothing called `{name}`."))
                        .at(&name.span, "unknown")
                };
                let rule = request.rule(&compiler).map_err(|_| {
                    unknown().suggest(&name.text, "names", everything().map(|(.., found)| &*found.name.text))
                })?;
                describe::rule(&compiler, &rule, &request.compile(&compiler, None)?.plan)
            }
        };
        output.result(&description, || report::description(&description))
    }
}
