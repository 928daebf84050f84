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
//! A [`Rolling`] waits for dice that arrive later, and for a player's decisions.
//!
//! The default feature, `cli`, is the program. A library's user wants `default-features = false`,
//! which leaves out every command-line, editor and document dependency.

#![warn(missing_docs)]
// Some parts serve only the program, or only the workbench. The build for the unit tests has both,
// and is the one that finds dead code.
#![cfg_attr(not(all(test, feature = "cli")), allow(dead_code, unused_imports))]

mod api;
mod base;
mod compile;
mod odds;
mod plan;
mod play;
mod project;
mod query;
mod syntax;

#[cfg(feature = "tools")]
mod analysis;
#[cfg(feature = "tools")]
mod ide;
#[cfg(feature = "tools")]
mod render;
#[cfg(feature = "tools")]
mod rulebook;

#[cfg(any(feature = "workbench", all(test, feature = "cli")))]
mod workbench;

#[cfg(feature = "cli")]
mod cli;

#[cfg(all(feature = "tools", any(test, fuzzing)))]
pub use api::fuzz;
pub use api::question::Question;
pub use api::rolling::{Advice, Decision, Rolling, Stage};
pub use api::rules::Rules;
pub use base::diagnostic::{Diagnostic, Error};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main;
pub use play::NextDie;
pub use query::chances::{Chances, Row};
pub use query::roll::Roll;
#[cfg(any(feature = "workbench", all(test, feature = "cli")))]
#[doc(hidden)]
pub use workbench::Workbench;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;
