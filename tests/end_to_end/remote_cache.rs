//! The remote cache, against real servers that each test starts on loopback.

use crate::building::project;
use crate::caching::counts;
use crate::project::{BLOSS, Project, Running, assert_has, finish, text};
use std::fs;
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Output, Stdio};
use std::time::{Duration, Instant};

const BUILD: &str = "build scene.bloss -o out.bpak --quality draft";

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

fn wait_until(mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(120), "the server does not start");
        std::thread::sleep(Duration::from_millis(50));
    }
}

struct Server {
    _process: Running,
    folder: Project,
    port: u16,
}

impl Server {
    /// /team needs a password, /open answers any request as S3 would, and /frozen serves /team's entries but takes none.
    fn nginx() -> Self {
        let (folder, port) = (Project::new(), free_port());
        folder.write("users", "ci:{PLAIN}p@ss word");
        let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|kind| format!("{kind}_temp_path temporary;"))
            .concat();
        let places = "location /team { dav_methods PUT; auth_basic team; auth_basic_user_file users; }
            location /open { dav_methods PUT; add_header ETag any; }
            location /token { dav_methods PUT; if ($http_authorization != 'Bearer sesame') { return 401; } }
            location /frozen { alias team; }";
        folder.write(
            "nginx.conf",
            format!(
                "daemon off; master_process off; pid pid; events {{}}
                http {{ {temporary} access_log requests; client_max_body_size 0; create_full_put_path on;
                    server {{ listen 127.0.0.1:{port}; root .; {places} }} }}"
            ),
        );
        let program = Some("/usr/sbin/nginx").filter(|path| fs::exists(path).unwrap_or(false)).unwrap_or("nginx");
        let started = folder.command(program, "-e errors -c nginx.conf -p").arg(folder.path("")).spawn();
        let process = Running(started.expect("`./x test` installs nginx"));
        wait_until(|| TcpStream::connect(("127.0.0.1", port)).is_ok());
        Self { _process: process, folder, port }
    }

    fn url(&self, login: &str, path: &str) -> String {
        format!("http://{login}127.0.0.1:{}/{path}", self.port)
    }

    fn team(&self) -> String {
        self.url("ci:p%40ss%20word@", "team/")
    }

    fn entries(&self, folder: &str) -> Vec<PathBuf> {
        fs::read_dir(self.folder.path(folder)).into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
    }

    /// With keys, so that nothing looks for them elsewhere.
    fn s3(&self, secret: &str) -> Vec<(&'static str, String)> {
        let keys = [
            ("AWS_ACCESS_KEY_ID", "team"),
            ("AWS_SECRET_ACCESS_KEY", secret),
            ("BLOSS_REMOTE_CACHE", "s3://open/bloss/cache"),
        ];
        keys.map(|(name, value)| (name, value.to_owned()))
            .into_iter()
            .chain([("AWS_ENDPOINT_URL", self.url("", ""))])
            .collect()
    }
}

/// Runs in a fresh checkout with an empty cache. Returns what it printed, and its bundle if it made one.
fn elsewhere(arguments: &str, variables: &[(&str, String)]) -> (Output, Vec<u8>) {
    let checkout = project();
    let output = finish(checkout.command(BLOSS, arguments).envs(variables.iter().cloned()), 0);
    (output, fs::read(checkout.path("out.bpak")).unwrap_or_default())
}

fn with_remote(url: &str) -> (Output, Vec<u8>) {
    elsewhere(&format!("{BUILD} --remote-cache {url}"), &[])
}

#[track_caller]
fn assert_is_shared(variables: &[(&str, String)]) {
    let [(first, expected), (second, bundle)] = [(); 2].map(|()| elsewhere(BUILD, variables));
    assert_eq!(
        [&first, &second].map(counts),
        ["10 baked, 0 cached", "0 baked, 0 cached, 10 downloaded"],
        "{}",
        text(&first.stderr)
    );
    assert!(bundle == expected && !text(&first.stderr).contains("remote cache"));
}

#[test]
fn a_second_checkout_bakes_nothing() {
    let server = Server::nginx();
    assert_is_shared(&[("BLOSS_REMOTE_CACHE", server.team())]);
    assert_is_shared(&[("BLOSS_REMOTE_CACHE", server.url("", "token")), ("BLOSS_REMOTE_TOKEN", "sesame".to_owned())]);
    assert_is_shared(&server.s3("secret"));
    assert_eq!(["team", "token", "open/bloss/cache"].map(|folder| server.entries(folder).len()), [10; 3]);

    // What has been downloaded is asked for no more.
    let (checkout, build) = (project(), format!("{BUILD} --remote-cache {}", server.team()));
    checkout.bloss(&build);
    drop(server);
    let again = checkout.bloss(&build);
    assert!(counts(&again) == "0 baked, 10 cached" && !text(&again.stderr).contains("remote cache"));
}

#[test]
fn shards_on_several_machines_fill_it() {
    let server = Server::nginx();
    let shard =
        |part: &str| format!("build scene.bloss --quality draft --shard {part} --remote-cache {}", server.team());
    assert_eq!(counts(&elsewhere(&shard("1/2"), &[]).0), "5 baked, 0 cached");
    // This machine has its part already, and the server has not.
    let warm = project();
    warm.bloss(BUILD);
    assert_eq!(counts(&warm.bloss(&shard("2/2"))), "0 baked, 5 cached");
    let (output, bundle) = with_remote(&server.team());
    assert!(counts(&output) == "0 baked, 0 cached, 10 downloaded" && bundle == warm.read("out.bpak"));
}

#[test]
fn a_damaged_or_misplaced_entry_is_baked_here_and_replaced() {
    let server = Server::nginx();
    let (expected, entries) = (with_remote(&server.team()).1, server.entries("team"));
    let mut flipped = fs::read(&entries[0]).unwrap();
    *flipped.last_mut().unwrap() ^= 1;
    let damages =
        [flipped, b"<html>Log in to use this network</html>".to_vec(), Vec::new(), fs::read(&entries[9]).unwrap()];
    entries.iter().zip(damages).for_each(|(path, bytes)| fs::write(path, bytes).unwrap());
    let (output, bundle) = with_remote(&server.team());
    assert_has(
        &text(&output.stderr),
        &["warning: the entry", "was damaged, so it was baked here", "4 baked, 0 cached, 6 downloaded"],
    );
    assert!(bundle == expected && counts(&with_remote(&server.team()).0).starts_with("0 baked"));
}

#[test]
fn a_server_that_is_gone_silent_or_shut_costs_one_warning() {
    let (server, silent) = (Server::nginx(), TcpListener::bind("127.0.0.1:0").unwrap());
    let expected = elsewhere(BUILD, &[]).1;
    let cases = [
        (format!("http://ci:hunter2@127.0.0.1:{}/gone", free_port()), ["cannot read the remote cache", "refused"]),
        (format!("http://{}", silent.local_addr().unwrap()), ["cannot read the remote cache", "no answer in 10 s"]),
        (server.url("ci:hunter2@", "team"), ["cannot read the remote cache", "401"]),
        (server.url("", "frozen"), ["cannot write to the remote cache", "405"]),
    ];
    for (url, parts) in cases {
        let (output, bundle) = with_remote(&format!("{url} --deny-warnings"));
        let said = text(&output.stderr);
        assert_has(&said, &parts);
        assert!(bundle == expected && said.matches("warning").count() == 1 && !said.contains("hunter2"), "{said}");
    }
}

#[test]
fn read_only_takes_and_sends_nothing() {
    let server = Server::nginx();
    let read_only = format!("{} --remote-read-only", server.team());
    assert_eq!(counts(&with_remote(&read_only).0), "10 baked, 0 cached");
    elsewhere(BUILD, &[("BLOSS_REMOTE_CACHE", server.team()), ("BLOSS_REMOTE_READ_ONLY", "1".to_owned())]);
    assert!(!server.folder.text("requests").contains("PUT"));
    with_remote(&server.team());
    assert!(counts(&with_remote(&read_only).0).starts_with("0 baked"));
}

#[test]
fn an_address_of_no_use_is_refused_and_not_repeated() {
    for (address, cure) in [
        ("ftp://ci:hunter2@127.0.0.1", "s3://BUCKET"),
        ("../cache", "s3://BUCKET"),
        ("s3://ci:hunter2@bucket", "AWS_ACCESS_KEY_ID"),
    ] {
        let said = text(&Project::new().expect_status(BLOSS, &format!("{BUILD} --remote-cache {address}"), 2).stderr);
        assert!(said.contains(cure) && !said.contains("hunter2"), "{said}");
    }
}

#[test]
#[ignore = "`./x test` runs it where SeaweedFS is installed"]
fn an_s3_server_accepts_the_signatures() {
    let (folder, ports) = (Project::new(), [(); 8].map(|()| TcpListener::bind("127.0.0.1:0").unwrap()));
    let ports = ports.map(|listener| listener.local_addr().unwrap().port());
    let identity = r#"{"name": "team", "credentials": [{"accessKey": "team", "secretKey": "secret"}], "actions": ["Admin", "Read", "Write"]}"#;
    folder.write("s3.json", format!(r#"{{"identities": [{identity}]}}"#));
    let mut command = folder
        .command("weed", "server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -s3 -s3.config=s3.json -s3.port.iceberg=0");
    command.args(["-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.minFreeSpace=0"]);
    for (service, pair) in ["s3", "master", "volume", "filer"].iter().zip(ports.chunks(2)) {
        command.args([format!("-{service}.port={}", pair[0]), format!("-{service}.port.grpc={}", pair[1])]);
    }
    let process = Running(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("`weed` is on the path"));
    let server = Server { _process: process, folder, port: ports[0] };
    // For 15 s after electing its master, it takes single uploads but fails parallel ones, from any client.
    std::thread::sleep(Duration::from_secs(25));
    // It makes a bucket when something is first put in it.
    let mut probe = server.s3("secret");
    probe.push(("BLOSS_REMOTE_CACHE", "s3://open/probe".to_owned()));
    wait_until(|| !text(&elsewhere(BUILD, &probe).0.stderr).contains("remote cache"));
    assert_is_shared(&server.s3("secret"));
    assert_has(
        &text(&elsewhere(BUILD, &server.s3("wrong")).0.stderr),
        &["cannot read the remote cache", "403", "10 baked"],
    );
}
