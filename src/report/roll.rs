//! A roll, told as a worked example.

use super::clipped;
use crate::resolve::trace_as_text;
use crate::roll::Roll;

pub fn roll(roll: &Roll, player: Option<&str>) -> String {
    let mut text = format!("{}{}\n", roll.rule, player.map(|name| format!(", for {name}")).unwrap_or_default());
    text.extend(
        trace_as_text(&roll.trace, roll.lines_left_out).iter().map(|line| format!("  {}\n", clipped(line, 1_000))),
    );
    text.extend(roll.ending().iter().map(|line| format!("{}\n", clipped(line, 2_000))));
    text.extend(roll.seed.map(|seed| format!("Seed: {seed}\n")));
    text
}
