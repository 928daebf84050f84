//! What the JavaScript package asks of the engine. `web/package/src/engine.ts` is the other side.
//!
//! The requests are private, but the answers hold the JSON of the command line, which is promised.
//! Nothing here has to outlive a call: the package can load rules again, and it keeps the script of
//! each roll in progress. So it has nothing to free, and loses nothing if the engine dies.

mod question;
mod shelf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::parsed;
use crate::analysis::check::check_sets;
use crate::api::rules::Rules;
use crate::base::diagnostic::Error;
use crate::compile::Compiler;
use crate::project::files::Memory;
use crate::project::load::Loader;
use crate::query::describe;
use question::{Action, Asked};
use shelf::{Shelf, Sources};

/// The name of the one call that carries all these requests.
pub const CALL: &str = "package";

#[derive(Default)]
pub struct Package {
    shelf: Shelf,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Request {
    Shipped {},
    Check(Sources),
    Load { id: u64, sources: Sources },
    Query { id: u64, query: Box<Query> },
}

/// A request that needs loaded rules.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Query {
    List {},
    Show {
        name: String,
    },
    Ask {
        question: Box<Asked>,
        action: Action,
    },
}

impl Package {
    /// Gives `{"answer": …}`, `{"diagnostics": […]}`, or null if the rules have to be loaded again.
    pub fn call(&mut self, request: &[u8]) -> String {
        match parsed(request).and_then(|request| self.reply(request)) {
            Ok(reply) => reply,
            Err(error) => super::json(&error),
        }
    }

    fn reply(&mut self, request: Request) -> Result<String, Error> {
        match request {
            Request::Shipped {} => {
                let sets = Loader::new(&Memory::default()).all_shipped();
                Ok(answer(describe::shipped(&sets)))
            }
            Request::Check(sources) => {
                let files = sources.memory();
                let mut loader = Loader::new(&files);
                let found = check_sets(&mut loader, &[], &sources.sets, true, |_, _| Vec::new());
                Ok(answer(json!({ "diagnostics": found })))
            }
            Request::Load { id, sources } => {
                self.shelf.load(id, &sources)?;
                Ok(answer(()))
            }
            Request::Query { id, query } => match self.shelf.get(id) {
                Some(rules) => query.put_to(rules),
                None => Ok(Value::Null.to_string()),
            },
        }
    }
}

impl Query {
    fn put_to(self, rules: &Rules) -> Result<String, Error> {
        match self {
            Self::List {} => {
                let compiler = Compiler::new(&rules.stack);
                Ok(answer(describe::list(&compiler).woven(&compiler)))
            }
            Self::Show { name } => {
                let compiler = Compiler::new(&rules.stack);
                Ok(answer(describe::named(&compiler, &name)?.woven(&compiler)))
            }
            Self::Ask { question, action } => action.take(question.put_to(rules)),
        }
    }
}

fn answer(answer: impl Serialize) -> String {
    super::json(&super::Reply::Answer(answer))
}
