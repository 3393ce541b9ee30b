use std::process::Stdio;

use crate::*;

#[test]
fn quiet_prints_only_errors() {
    let scratch = Scratch::new();
    let run = scratch.write("a.obj", "v 9,5 9 9\n").run("bake a.obj --quiet", 0);
    assert_eq!((run.out, run.err), Default::default());
    scratch.run("bake lost.obj --quiet", 2).says("error: lost.obj");
}

#[test]
fn colour_is_for_terminals_and_yields_to_no_color() {
    let scratch = Scratch::new();
    let is_coloured = |variables: &[(&str, &str)]| {
        Run::of(scratch.command("inspect lost.obj").envs(variables.to_vec())).err.contains('\x1b')
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let scratch = Scratch::with_models();
    for line in ["inspect models/ship.obj", "completions bash", "--help"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = Run::of(scratch.command(line).stdout(Stdio::from(writer)));
        assert_eq!((run.code, run.err.as_str()), (0, ""), "{line}");
    }
}

#[test]
fn help_has_examples_and_completions_know_the_flags() {
    let scratch = Scratch::new();
    for line in ["--help", "inspect --help", "bake --help"] {
        scratch.run(line, 0).says("Examples:\n  bsphere ");
    }
    for shell in ["bash", "zsh", "fish", "powershell"] {
        scratch.run(&format!("completions {shell}"), 0).says("out-dir");
    }
}

#[test]
fn short_help_fits_on_a_screen_and_long_help_has_headings() {
    let scratch = Scratch::new();
    for command in ["bake", "inspect", "hit", "preview"] {
        for columns in ["80", "100"] {
            let run = Run::of(scratch.command(&format!("{command} -h")).env("COLUMNS", columns));
            run.says("--shape").says("See --help");
            assert!(run.out.lines().count() <= 40, "{}", run.out);
        }
        let run = scratch.run(&format!("{command} --help"), 0);
        run.says("Collider:").says("Old formats and raw buffers:").says("--stride");
        assert!(!run.out.contains("Options:"), "a flag has no heading: {}", run.out);
    }
    let help = scratch.run("bake -h", 0).out;
    assert!(help.split("Examples:").nth(1).unwrap().contains("--shape"));
}

#[test]
fn a_command_offers_no_flag_that_cannot_affect_it() {
    let scratch = Scratch::new();
    scratch.write("a.obj", rod(5.0)).write("bsphere.toml", "max-radius = 1");
    let help = scratch.run("hit --help", 0).out;
    for flag in ["--formats=obj", "--parts", "--joints", "--min-radius=1", "--max-radius=1"] {
        scratch.run(&format!("hit a.obj a.obj {flag}"), 2).says("`hit` does not take");
        assert!(!help.contains(flag.split('=').next().unwrap()), "{flag}");
    }
    assert!(!help.contains("--body") && !scratch.run("preview --help", 0).out.contains("--body"));
    scratch.run("hit a.obj a.obj --body trigger", 0);
    scratch.run("inspect a.obj --sort name", 2);
}
