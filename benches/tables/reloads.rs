//! The memory of a server before and after many reloads, with a player on another map after each.

use std::fmt::Write as _;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{fs, net, thread};

const MAPS: usize = 141;
const MAP_SIDE_TILES: usize = 150;
const RELOADS: usize = 12;
/// Long enough for a zone to fall asleep, and for the allocator to return what was freed.
const SETTLE_TIME: Duration = Duration::from_secs(4);

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

pub fn measure() {
    let home = tempfile::tempdir().unwrap();
    write_world(home.path());
    let [http, tcp, admin] = [(); 3]
        .map(|()| net::TcpListener::bind("127.0.0.1:0").unwrap())
        .map(|it| it.local_addr().unwrap().to_string());
    let marchland = |words: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_marchland"));
        command.current_dir(&home).args(words).stdout(Stdio::null()).stderr(Stdio::null());
        command
    };
    let serve = ["serve", ".", "--data", "data", "--http", &http, "--tcp", &tcp, "--admin", &admin];
    let mut server = Server(marchland(&serve).spawn().unwrap());
    let admin_succeeds = |words: &[&str]| {
        marchland(&["admin"])
            .args(words)
            .args(["--data", "data", "--admin", &admin])
            .status()
            .unwrap()
            .success()
    };
    while !admin_succeeds(&["overview"]) {
        assert!(server.0.try_wait().unwrap().is_none(), "the server has stopped");
        thread::sleep(Duration::from_millis(100));
    }
    let before = resident_mib(&server);
    for reload in 1..=RELOADS {
        write_manifest(home.path(), reload);
        assert!(admin_succeeds(&["reload"]), "the reload was refused");
        let bots = marchland(&["bots", "--connect", &tcp, "--players", "1", "--seconds", "1"]).status();
        assert!(bots.unwrap().success(), "the bot could not play");
        thread::sleep(SETTLE_TIME);
    }
    let after = resident_mib(&server);
    println!(
        "{MAPS} maps hold {before:.0} MiB, and {after:.0} MiB after {RELOADS} reloads: {:.2} times",
        after / before
    );
}

fn resident_mib(server: &Server) -> f64 {
    thread::sleep(SETTLE_TIME);
    let status = fs::read_to_string(format!("/proc/{}/status", server.0.id())).unwrap();
    let kib =
        status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap().trim().trim_end_matches(" kB");
    kib.parse::<f64>().unwrap() / 1024.0
}

/// Maps of four layers and one of walls, which all show one image.
fn write_world(directory: &Path) {
    let mut rng = fastrand::Rng::with_seed(1);
    for map in 0..MAPS {
        let size = format!("width='{MAP_SIDE_TILES}' height='{MAP_SIDE_TILES}'");
        let mut text = format!(
            "<map orientation='orthogonal' {size} tilewidth='16' tileheight='16'>\
             <tileset firstgid='1' tilewidth='16' tileheight='16'><image source='tiles.png'/></tileset>"
        );
        for name in ["Ground", "Paths", "Things", "Roofs", "Collision"] {
            let tiles: Vec<_> = (0..MAP_SIDE_TILES * MAP_SIDE_TILES)
                .map(|_| if rng.u8(..10) == 0 { "1" } else { "0" })
                .collect();
            write!(
                text,
                "<layer name='{name}' {size}><data encoding='csv'>{}</data></layer>",
                tiles.join(",")
            )
            .unwrap();
        }
        fs::write(directory.join(format!("{map}.tmx")), text + "</map>").unwrap();
    }
    fs::copy("zones/starter/maps/village.png", directory.join("tiles.png")).unwrap();
    fs::write(directory.join("classes.toml"), "[[classes]]\nid = 'walker'\n").unwrap();
    write_manifest(directory, 0);
}

/// Writes `world.toml`, with the start on the map `start`.
fn write_manifest(directory: &Path, start: usize) {
    let mut text = format!("name = 'Many maps'\nstart = {{ map = '{start}' }}\n");
    for map in 0..MAPS {
        writeln!(text, "[[maps]]\nid = '{map}'\ntiled = '{map}.tmx'").unwrap();
    }
    fs::write(directory.join("world.toml"), text).unwrap();
}
