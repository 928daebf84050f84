//! A language and toolchain for the skill and difficulty rules of tabletop role-playing games.
//!
//! Load [`Rules`], [ask](Rules::ask) about one, and then roll it or work out its odds. Results and
//! errors serialize to the JSON that the `rulesmith` command prints.
//!
//! ```
//! let rules = rulesmith::Rules::load(["soterion"])?;
//! let disguise = rules.ask("disguise").input("skill", 15).input("difficulty", "heroic");
//!
//! let roll = disguise.replay("5, 8, 8, 8, 5")?;
//! assert_eq!((roll.outcome(), roll.number("margin")), (Some("success"), Some(13.0)));
//! println!("{}", disguise.roll(2024)?);
//!
//! let odds = disguise.odds()?;
//! assert_eq!(odds.rows()[0].chance("fumble"), 1.0 / 512.0);
//! # Ok::<(), rulesmith::Error>(())
//! ```
//!
//! The default feature, `cli`, is the program. A library's user wants `default-features = false`,
//! which leaves out every command-line, editor and document dependency.

#![warn(missing_docs)]
// Parts of the core serve only the program. The build that has it is the one that finds dead code.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod allowance;
mod chances;
mod compile;
mod describe;
mod diagnostic;
mod files;
mod limits;
mod load;
mod name;
mod number;
mod odds;
mod people;
mod plan;
mod printable;
mod question;
mod request;
mod resolve;
mod roll;
mod rules;
mod source;
mod syntax;

#[cfg(feature = "cli")]
mod book;
#[cfg(feature = "cli")]
mod check;
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod diff;
#[cfg(feature = "cli")]
mod editor;
#[cfg(feature = "cli")]
mod examples;
#[cfg(all(feature = "cli", any(test, fuzzing)))]
pub mod fuzz;
#[cfg(feature = "cli")]
mod lint;
#[cfg(feature = "cli")]
mod lsp;
#[cfg(feature = "cli")]
mod proof;
#[cfg(feature = "cli")]
mod report;
#[cfg(feature = "cli")]
mod survey;
#[cfg(feature = "cli")]
mod text;

pub use chances::{Chances, Row};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main;
pub use diagnostic::{Diagnostic, Error};
pub use question::Question;
pub use resolve::NextDie;
pub use roll::Roll;
pub use rules::Rules;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;
