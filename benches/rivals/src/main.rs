//! Times another Rust dice tool, and prints the mean it found and its best time in seconds.
//!
//! `rivals eurydice PROGRAM` or `rivals tyche DICE TIMES`.

use std::time::Instant;

fn eurydice(program: &str) -> f64 {
    let report = eurydice_engine::Engine::new().run_source(program);
    report.outputs[0].distribution.entries().map(|(value, chance)| f64::from(value[0]) * chance).sum()
}

fn tyche(dice: &str, times: u32) -> f64 {
    let dice: tyche::Expr = dice.parse().expect("dice that tyche reads");
    let mut roller = tyche::dice::roller::FastRand::default();
    let total: i64 = (0..times).map(|_| i64::from(dice.eval(&mut roller).expect("a roll").calc().expect("a total"))).sum();
    total as f64 / f64::from(times)
}

fn main() {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let run = || match &words[..] {
        [tool, program] if tool == "eurydice" => eurydice(program),
        [_, dice, times] => tyche(dice, times.parse().expect("a number of rolls")),
        _ => panic!("give `eurydice PROGRAM` or `tyche DICE TIMES`"),
    };
    let timed = (0..5).map(|_| (Instant::now(), run())).map(|(start, mean)| (mean, start.elapsed().as_secs_f64()));
    let (mean, seconds) = timed.min_by(|a, b| a.1.total_cmp(&b.1)).expect("five runs");
    println!("[{mean}, {seconds}]");
}
