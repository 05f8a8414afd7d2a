//! The configs of `examples/`, run by real nginx, HAProxy and Envoy with only their addresses changed.

use super::*;
use ivd_testbed::envoy;
use ivd_testbed::install::debian;
use ivd_testbed::process::Daemon;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

const CLIENTS: usize = 8;

/// Free ports that stay so while a replica restarts, since nothing connects from 127.0.0.2.
pub fn addresses<const N: usize>() -> [SocketAddr; N] {
    [(); N].map(|()| TcpListener::bind("127.0.0.2:0").unwrap()).map(|it| it.local_addr().unwrap())
}

fn site(config: &str) -> Site {
    let site = Site::new().file("ivd.toml", config);
    site.execute("ERP", "CREATE TABLE invoice (id INTEGER PRIMARY KEY)");
    site
}

fn edited(example: &str, changes: &[(&str, String)]) -> String {
    changes.iter().fold(example.to_owned(), |text, (from, to)| {
        assert_has(&text, &[from]);
        text.replace(from, to)
    })
}

fn program(name: &str, package: &str) -> Command {
    let root = debian(name, &[package]).unwrap();
    let triplet = format!("{}-linux-gnu", std::env::consts::ARCH);
    let libraries = ["usr/lib", "lib"].map(|folder| root.join(folder).join(&triplet));
    let mut command = Command::new(root.join("usr/sbin").join(name));
    command.env("LD_LIBRARY_PATH", std::env::join_paths(libraries).unwrap());
    command
}

fn start_proxy(site: &Site, command: &mut Command, front: SocketAddr) -> Daemon {
    let mut proxy = Daemon::start(command, &site.path("proxy.log")).unwrap();
    proxy.wait_until(|_| TcpStream::connect(front).ok()).unwrap();
    proxy
}

fn start_replica(site: &Site, (listen, admin): (SocketAddr, SocketAddr)) -> Server {
    let mut command = site.command(&["serve", "--listen", &listen.to_string()]);
    site.start(command.env("ADMIN_LISTEN", admin.to_string()).env("ADMIN_TOKEN", ADMIN_TOKEN))
}

/// Ends the load also when the test fails, or its threads would never be joined.
struct Finish<'a>(&'a AtomicBool);

impl Drop for Finish<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

/// Ends each replica in turn with `signal` and starts it again, while clients check every reply.
fn restart_under_load(
    url: &str,
    signal: &str,
    mut replicas: [Server; 2],
    start: impl Fn(usize) -> Server,
) {
    let is_busy = |replica: &Server| replica.process.log().matches(DESCRIBE).count() >= 50;
    let finished = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let _finish = Finish(&finished);
        for _ in 0..CLIENTS {
            scope.spawn(|| {
                let client = Endpoint::new(url);
                while !finished.load(Relaxed) {
                    assert_eq!(client.describe("invoice")["found"], true);
                }
            });
        }
        eventually("calls to both replicas", || replicas.iter().all(is_busy));
        for (number, replica) in replicas.iter_mut().enumerate() {
            replica.process.signal(signal).unwrap();
            assert_eq!(replica.process.wait().unwrap().success(), signal == "TERM");
            *replica = start(number);
            eventually("calls to the new replica", || is_busy(replica));
        }
    });
}

#[test]
fn nginx_loses_no_request_while_each_replica_restarts() {
    let mut nginx = program("nginx", "nginx");
    let site = site(include_str!("../../examples/nginx/ivd.toml"));
    let [front] = addresses();
    let folder = site.path("").display().to_string();
    let example = edited(
        include_str!("../../examples/nginx/ivd-mcp.conf"),
        &[("/run/ivd-mcp/", folder.clone()), ("127.0.0.1:8080", front.to_string())],
    );
    // Debian's build would keep these under /var.
    let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|kind| format!("{kind}_temp_path {kind};"))
        .concat();
    let main = "daemon off; master_process off; pid nginx.pid; events {}";
    site.write("nginx.conf", format!("{main} http {{ access_log off; {temporary}\n{example} }}"));

    let start = |number: usize| serve_on(&site, ["unix:a.sock", "unix:b.sock"][number]);
    let replicas = [0, 1].map(start);
    nginx.args(["-e", "stderr", "-p", &folder, "-c", "nginx.conf"]);
    let _nginx = start_proxy(&site, &mut nginx, front);
    let url = format!("http://{front}/tools/mcp");
    // A socket has no address, so this one came in nginx's header.
    assert_eq!([(); 2].map(|()| ping(&Endpoint::new(&url)).status), [200, 200]);
    logged(&replicas[0], &["anonymous@127.0.0.1", "ping"]);
    restart_under_load(&url, "TERM", replicas, start);
}

#[test]
fn haproxy_loses_no_request_while_each_replica_restarts() {
    let mut haproxy = program("haproxy", "haproxy");
    let site = site(include_str!("../../examples/haproxy/ivd.toml"));
    let [front, a, b, admin_a, admin_b] = addresses();
    let changes = [
        ("127.0.0.1:8080", front.to_string()),
        ("127.0.0.1:8801 port 8811", format!("{a} port {}", admin_a.port())),
        ("127.0.0.1:8802 port 8812", format!("{b} port {}", admin_b.port())),
    ];
    site.write("haproxy.cfg", edited(include_str!("../../examples/haproxy/haproxy.cfg"), &changes));

    let start = |number: usize| start_replica(&site, [(a, admin_a), (b, admin_b)][number]);
    let replicas = [0, 1].map(start);
    let haproxy =
        start_proxy(&site, haproxy.arg("-db").arg("-f").arg(site.path("haproxy.cfg")), front);
    let url = format!("http://{front}/mcp");
    eventually("a ready replica", || ping(&Endpoint::new(&url)).status == 200);
    restart_under_load(&url, "TERM", replicas, start);
    // It took each one out for its /readyz, and not for a port that had closed.
    for name in ["a", "b"] {
        assert_has(
            haproxy.log(),
            &[&format!("replicas/{name} is DOWN, reason: Layer7 wrong status")],
        );
    }
}

#[test]
fn envoy_loses_no_request_while_each_replica_is_killed() {
    let site = site(include_str!("../../examples/haproxy/ivd.toml"));
    let [front, a, b, admin_a, admin_b] = addresses();
    let checks = [("{ port_value: 8811 }", admin_a), ("{ port_value: 8812 }", admin_b)];
    let checks = checks.map(|(from, to)| (from, format!("{{ port_value: {} }}", to.port())));
    let example = edited(include_str!("../../examples/envoy/envoy.yaml"), &checks);
    let example = envoy::moved(&example, &[(8080, front), (8801, a), (8802, b)]).unwrap();

    let start = |number: usize| start_replica(&site, [(a, admin_a), (b, admin_b)][number]);
    let replicas = [0, 1].map(start);
    let mut command = envoy::command(envoy::VERSION).unwrap();
    command.args(["--concurrency", "2"]);
    let envoy = envoy::start(&mut command, &site.path(""), &example, front).unwrap();
    eventually("a ready replica", || ping(&envoy).status == 200);
    restart_under_load(&envoy.url, "KILL", replicas, start);
}
