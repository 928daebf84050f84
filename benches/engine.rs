//! Times one question about odds inside the process, and prints its best time in seconds. Each run
//! compiles the rule and starts with nothing remembered. `compare.py` drives it.
//!
//! `engine SET RULE OF [NAME=VALUE…]`, where an empty word leaves out SET or OF.

use std::time::Instant;

use rulesmith::Rules;

fn main() {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let [set, rule, of, ref inputs @ ..] = words[..] else { return eprintln!("Run `python3 benches/compare.py`.") };
    let rules = Rules::load(&[set][..usize::from(!set.is_empty())]).expect("a rule set");
    let time = || {
        let start = Instant::now();
        std::hint::black_box(rules.odds(rule, inputs, Some(of).filter(|of| !of.is_empty())).expect("odds"));
        start.elapsed().as_secs_f64()
    };
    println!("{}", (0..5).map(|_| time()).fold(f64::MAX, f64::min));
}
