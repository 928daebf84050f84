//! A language and toolchain for the skill and difficulty rules of tabletop role-playing games.
//!
//! Load [`Rules`], then roll them or ask for their odds. Results and [`Diagnostic`]s serialize to
//! the JSON that the `rulesmith` command prints.

mod book;
mod chances;
mod cli;
mod compile;
mod describe;
mod diagnostic;
mod diff;
mod editor;
mod examples;
mod limits;
mod lint;
mod load;
mod lsp;
mod name;
mod number;
mod odds;
mod people;
mod plan;
mod proof;
mod report;
mod request;
mod resolve;
mod roll;
mod rules;
mod source;
mod survey;
mod syntax;
mod text;

pub use chances::Chances;
#[doc(hidden)]
pub use cli::main;
pub use diagnostic::Diagnostic;
pub use roll::Roll;
pub use rules::Rules;
