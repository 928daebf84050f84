//! What a program that uses the library sees.

#[cfg(all(feature = "tools", any(test, fuzzing)))]
pub mod fuzz;
mod posed;
mod prepared;
pub mod question;
pub mod rolling;
pub mod rules;
