//! Rolls `20d6` or `10d10kh3` in a loop that is written for just those dice, on the generator that
//! `simulate` uses. It prints the mean and the best time in seconds. `compare.py` drives it.

use std::time::{Duration, Instant};

use rand::rngs::ChaCha8Rng;
use rand::{Rng, SeedableRng};

const RUNS: usize = 5;
const HIGHEST_TOTAL: usize = 120;

fn main() {
    let words: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| word != "--bench")
        .collect();
    let [dice, times] = &words[..] else {
        return eprintln!("Run `python3 benches/compare.py sampling`.");
    };
    let times = times.parse().expect("a number of rolls");

    let (mut mean, mut best) = (0.0, Duration::MAX);
    for _ in 0..RUNS {
        let start = Instant::now();
        mean = match dice.as_str() {
            "20d6" => mean_of(times, sum_of_twenty),
            _ => mean_of(times, best_three_of_ten),
        };
        best = best.min(start.elapsed());
    }
    println!("[{mean}, {}]", best.as_secs_f64());
}

fn mean_of(times: u32, roll: impl Fn(&mut ChaCha8Rng) -> u32) -> f64 {
    let mut generator = ChaCha8Rng::seed_from_u64(1);
    let mut counts = [0_u32; HIGHEST_TOTAL + 1];
    for _ in 0..times {
        counts[roll(&mut generator) as usize] += 1;
    }
    let totals = (0..)
        .zip(counts)
        .map(|(total, count)| f64::from(total) * f64::from(count));
    totals.sum::<f64>() / f64::from(times)
}

fn sum_of_twenty(generator: &mut ChaCha8Rng) -> u32 {
    (0..20).map(|_| die(generator, 6)).sum()
}

fn best_three_of_ten(generator: &mut ChaCha8Rng) -> u32 {
    let mut dice = [0; 10].map(|_| die(generator, 10));
    dice.sort_unstable();
    dice[7..].iter().sum()
}

fn die(generator: &mut ChaCha8Rng, sides: u32) -> u32 {
    loop {
        let scaled = u64::from(generator.next_u32()) * u64::from(sides);
        if scaled as u32 >= sides.wrapping_neg() % sides {
            return (scaled >> 32) as u32 + 1;
        }
    }
}
