//! `cargo bench --bench tables`: the time and memory that a table of NPCs takes, at its size and at ten times that,
//! and the memory of a server whose world of many maps is reloaded.
//! `docs/performance.md` has the figures. It needs Linux, and the reference data's Talking Island.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use marchland::{Content, import};

#[path = "tables/reloads.rs"]
mod reloads;

fn main() {
    if let [_, job, path] = &env::args().collect::<Vec<_>>()[..] {
        return measure(job, path.as_ref());
    }
    let island =
        PathBuf::from(env::var_os("SHARED_DIR").unwrap_or("../shared".into())).join("data/talking-island");
    let table = fs::read_to_string(island.join("npc.csv")).expect("set SHARED_DIR to the reference data");
    let (header, rows) = table.split_once('\n').unwrap();
    for times in [1, 10] {
        // Each copy's ids begin with other digits.
        let copy = |copy: usize| {
            rows.lines()
                .map(move |row| if copy == 0 { format!("{row}\n") } else { format!("{copy}000{row}\n") })
        };
        let rows: String = (0..times).flat_map(copy).collect();
        let home = tempfile::tempdir().unwrap();
        let [source, world] = ["source", "world"].map(|name| home.path().join(name));
        fs::create_dir(&source).unwrap();
        for entry in fs::read_dir(&island).unwrap().flatten().filter(|entry| entry.file_name() != "npc.csv") {
            fs::copy(entry.path(), source.join(entry.file_name())).unwrap();
        }
        fs::write(source.join("npc.csv"), format!("{header}\n{rows}")).unwrap();
        import::starter(Some("zones/demo/cave.map".as_ref())).unwrap().write(&world).unwrap();
        fs::write(world.join("npcs.csv"), format!("{}\n{rows}", npcs_csv_header(header))).unwrap();
        for (job, path) in [("load", &world), ("import", &source)] {
            print!("{:6} rows  {job:7}", rows.lines().count());
            let output = Command::new(env::current_exe().unwrap())
                .arg(job)
                .arg(path)
                .stderr(Stdio::inherit())
                .output();
            print!("{}", String::from_utf8_lossy(&output.unwrap().stdout));
        }
    }
    reloads::measure();
}

/// The same columns, as a world's own `npcs.csv` would name them.
fn npcs_csv_header(header: &str) -> String {
    let name = |column: &str| match column {
        "hp" | "mp" => format!("resources.{column}"),
        "patk" | "pdef" | "matk" | "mdef" | "atkspd" | "matkspd" | "str" | "con" | "dex" | "wit" => {
            format!("stats.{column}")
        }
        "exp" => "experience".into(),
        "id" | "name" | "title" | "level" => column.into(),
        other => format!("#{other}"),
    };
    header.trim().split(',').map(name).collect::<Vec<_>>().join(",")
}

/// Each job has a process of its own, so that the peak is its own.
fn measure(job: &str, path: &Path) {
    let began = Instant::now();
    let content = match job {
        "load" => Content::load(path),
        _ => import::l2unity(path).and_then(|world| world.write(&path.with_extension("imported"))),
    };
    let templates = content.unwrap_or_else(|error| panic!("{error}")).totals().npc_templates;
    let took = began.elapsed();
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap().trim();
    println!("{templates:6} templates in {took:6.2?}, with a peak of {peak}");
}
