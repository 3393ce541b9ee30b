//! Which flags each command offers, and where its help shows them.

use clap::{Arg, ArgAction, Command};

/// Each heading, with the flags that `-h` shows under it and those that only `--help` does.
/// A command lacks some of them.
const HEADINGS: [(&str, &[&str], &[&str]); 9] = [
    ("Motion", &["motion"], &[]),
    (
        "Collider",
        &["shape", "pieces", "spheres", "per", "body"],
        &["within", "mass", "padding", "method"],
    ),
    ("Also measure", &["parts", "clips", "joints"], &[]),
    ("Units", &["scale", "axes"], &["min_radius", "max_radius"]),
    ("Output", &["format", "sort", "out_dir", "emit", "manifest"], &["output"]),
    ("Keeping current", &["check"], &["force", "prune", "depfile", "base"]),
    ("Choosing input", &[], &["files_from", "formats", "ignore", "scene", "root"]),
    (
        "Old formats and raw buffers",
        &[],
        &["skin", "name_encoding", "stride", "fvf", "offset", "count"],
    ),
    ("General", &[], &["config", "no_config", "jobs", "quiet", "help"]),
];

/// How a command that reads models departs from [`HEADINGS`].
#[derive(Default)]
struct Exceptions {
    /// Also shown by `-h`.
    common: &'static [&'static str],
    /// Accepted, but seldom of any effect.
    hidden: &'static [&'static str],
    /// Of no effect, and so a usage error.
    refused: &'static [&'static str],
}

pub(super) fn arrange(command: Command) -> Command {
    let Exceptions { common, hidden, refused } = match command.get_name() {
        "bake" => Exceptions::default(),
        "inspect" => Exceptions { common: &["method"], ..Exceptions::default() },
        "preview" => {
            Exceptions { common: &["method", "output"], hidden: &["body", "mass"], refused: &[] }
        }
        "hit" => Exceptions {
            common: &[],
            hidden: &["body", "mass"],
            refused: &["formats", "parts", "joints", "min_radius", "max_radius"],
        },
        _ => return command,
    };
    let refusal = format!("`{}` does not take this flag", command.get_name());
    let help = Arg::new("help").short('h').long("help").action(ArgAction::Help);
    let mut command = command
        .disable_help_flag(true)
        .arg(help.help("Print the common flags, or with --help all"));
    if let (Some(examples), None) = (command.get_after_help(), command.get_after_long_help()) {
        let (short, long) = (format!("{examples}\n\nSee --help for all flags."), examples.clone());
        command = command.after_help(short).after_long_help(long);
    }
    for (heading, short, long) in HEADINGS {
        for (order, id) in short.iter().chain(long).enumerate() {
            if command.get_arguments().all(|arg| arg.get_id() != id) {
                continue;
            }
            // This also moves the flag to the end, which puts the headings in order.
            command = command.mut_arg(id, |arg| {
                let arg = arg.help_heading(heading).display_order(order);
                if refused.contains(id) {
                    let refusal = refusal.clone();
                    arg.hide(true).value_parser(move |_: &str| Err::<bool, _>(refusal.clone()))
                } else {
                    arg.hide(hidden.contains(id))
                        .hide_short_help(long.contains(id) && !common.contains(id))
                }
            });
        }
    }
    command
}
