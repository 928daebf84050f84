fn main() -> std::process::ExitCode {
    rulesmith::main()
}
