#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| rulesmith::fuzz::pins(text));
