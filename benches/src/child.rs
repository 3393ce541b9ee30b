//! Runs this program again as bsphere or as a peer, so that each pays for a process of its own and
//! its peak memory can be read.

use std::ffi::OsStr;
use std::process::{Command, ExitCode};

use crate::peers::scalar_loop;

const ROLE: &str = "BSPHERE_BENCH_ROLE";

pub struct Finished {
    pub stdout: String,
    pub stderr: String,
    /// Known on Linux only.
    pub peak_megabytes: f64,
}

/// Runs `role`, which is `bsphere`, `tobj`, `gltf`, `ufbx` or `hash`, and panics if it fails.
pub fn run(role: &str, arguments: &[&dyn AsRef<OsStr>]) -> Finished {
    let mut command = Command::new(std::env::current_exe().expect("this program has a path"));
    let output = command.env(ROLE, role).args(arguments).output().expect("this program starts");
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{role}: {stderr}");
    let peak = stderr
        .split_once("VmHWM:")
        .and_then(|(_, rest)| rest.split_whitespace().next()?.parse().ok());
    Finished {
        stdout: stdout.into_owned(),
        stderr: stderr.to_string(),
        peak_megabytes: peak.unwrap_or(f64::NAN) * 1024.0 / 1e6,
    }
}

/// Plays this process's role, if it has one.
pub fn act() -> Option<ExitCode> {
    let role = std::env::var(ROLE).ok()?;
    let path = std::env::args_os().nth(1)?;
    let mut code = ExitCode::SUCCESS;
    match role.as_str() {
        "tobj" => {
            let (models, _) =
                tobj::load_obj(path, &tobj::LoadOptions::default()).expect("valid OBJ");
            println!("{}", models[0].mesh.positions.len() / 3);
        }
        "gltf" => {
            let (document, buffers, _) = gltf::import(path).expect("valid glTF");
            let mut points = Vec::new();
            for primitive in document.meshes().flat_map(|mesh| mesh.primitives()) {
                let reader = primitive.reader(|buffer| Some(&buffers[buffer.index()]));
                points.extend(reader.read_positions().expect("it has positions"));
            }
            println!("{} {:?}", points.len(), scalar_loop(&points));
        }
        "ufbx" => {
            let scene = ufbx::load_file(path.to_str()?, Default::default()).expect("valid FBX");
            println!("{}", scene.meshes[0].num_vertices);
        }
        "hash" => println!("{}", hash_all(path.as_ref())),
        _ => code = bsphere::cli::main(),
    }
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.lines().filter(|line| line.starts_with("VmHWM")).for_each(|line| eprintln!("{line}"));
    Some(code)
}

/// Reads and hashes every file under `folder`, and gives their number.
fn hash_all(folder: &std::path::Path) -> usize {
    let hash = |entry: std::fs::DirEntry| {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            return hash_all(&entry.path());
        }
        let bytes = std::fs::read(entry.path()).expect("the file is readable");
        std::hint::black_box(xxhash_rust::xxh3::xxh3_128(&bytes));
        1
    };
    std::fs::read_dir(folder).expect("the folder is readable").flatten().map(hash).sum()
}
