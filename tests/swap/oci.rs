//! Components from a real registry, Debian's `docker-registry`, which asks for a password.

use super::trust::{new_key, sign};
use super::*;
use base64::prelude::{BASE64_STANDARD, Engine};
use ivd_testbed::process::{Daemon, free_port};
use std::process::Command;

pub const LOGIN: &str = "ci:open-sesame";
const HTPASSWD: &str = "ci:$2b$04$gDxE.yRNUZdFEpMZUtRgUuhjGOy30xB8m3oPSHTzPZ0Lgn69EYmNC";
const MANIFEST_TYPE: &str = "application/vnd.oci.image.manifest.v1+json";

pub struct Registry {
    address: String,
    _process: Daemon,
    _folder: Site,
}

impl Registry {
    pub fn start() -> Self {
        let root = ivd_testbed::install::debian("docker-registry", &["docker-registry"]).unwrap();
        let address = format!("127.0.0.1:{}", free_port().unwrap());
        let config = json!({
            "version": "0.1",
            "http": {"addr": address},
            "storage": {"filesystem": {"rootdirectory": "blobs"}},
            "auth": {"htpasswd": {"realm": "test", "path": "htpasswd"}},
        });
        let folder = Site::new().file("htpasswd", HTPASSWD).file("config.yml", config.to_string());
        let mut command = Command::new(root.join("usr/bin/docker-registry"));
        command.args(["serve", "config.yml"]).current_dir(folder.path(""));
        let mut process = Daemon::start(&mut command, &folder.path("log")).unwrap();
        process.wait_until(|log| log.contains("listening on").then_some(())).unwrap();
        Self { address, _process: process, _folder: folder }
    }

    fn at(&self, url: &str) -> Endpoint {
        Endpoint::new(url)
            .with_header("authorization", &format!("Basic {}", BASE64_STANDARD.encode(LOGIN)))
    }

    /// Uploads a blob, and gives its descriptor.
    fn blob(&self, media_type: &str, bytes: &[u8]) -> Value {
        let digest = format!("sha256:{}", sha256(bytes));
        let begun = self.at(&format!("http://{}/v2/tools/blobs/uploads/", self.address));
        let place =
            format!("{}&digest={digest}", begun.send("POST", "").header("location").unwrap());
        assert_eq!(self.at(&place).send("PUT", bytes).status, 201);
        json!({"mediaType": media_type, "digest": digest, "size": bytes.len()})
    }

    /// Points the tag `live` at one layer, and gives the manifest's digest.
    fn push(&self, media_type: &str, bytes: &[u8], signature: Option<&str>) -> String {
        let layer = self.blob(media_type, bytes);
        let config =
            json!({"architecture": "wasm", "os": "wasip2", "layerDigests": [layer["digest"]]});
        let mut manifest = json!({
            "schemaVersion": 2,
            "mediaType": MANIFEST_TYPE,
            "config": self.blob("application/vnd.wasm.config.v0+json", config.to_string().as_bytes()),
            "layers": [layer],
        });
        if let Some(signature) = signature {
            manifest["annotations"] =
                json!({"ivd-mcp.signature": BASE64_STANDARD.encode(signature)});
        }
        let tag = self.at(&format!("http://{}/v2/tools/manifests/live", self.address));
        let reply =
            tag.with_header("content-type", MANIFEST_TYPE).send("PUT", manifest.to_string());
        reply.header("docker-content-digest").unwrap().to_owned()
    }

    pub fn push_wasm(&self, wasm: &[u8]) -> String {
        self.push("application/wasm", wasm, None)
    }

    /// `tools` with this tag or digest.
    pub fn reference(&self, version: &str) -> String {
        format!("oci://{}/tools{version}", self.address)
    }

    /// A site that is logged in. Its config ends in `[component]`.
    pub fn logged_in(&self, login: &str) -> Site {
        let auths = json!({"auths": {&self.address: {"auth": BASE64_STANDARD.encode(login)}}});
        let site = Site::new().file("docker/config.json", auths.to_string());
        site.config("[component]\npoll = '100ms'")
    }

    /// One whose component is that reference.
    fn site(&self, version: &str, login: &str) -> Site {
        self.logged_in(login).config(&format!("path = '{}'", self.reference(version)))
    }
}

/// With a cache of its own, since a port and so a reference may have been another test's.
fn serve_command(site: &Site) -> Command {
    let mut command = site.command(&["serve"]);
    command.env("DOCKER_CONFIG", site.path("docker")).env("IVD_MCP_CACHE", site.path("cache"));
    command
}

pub fn start(site: &Site) -> Server {
    site.start(&mut serve_command(site))
}

#[test]
fn a_tag_is_polled_a_digest_stays_and_both_start_while_the_registry_is_down() {
    let registry = Registry::start();
    let digest = registry.push_wasm(&variant(1));
    let sites = [":live".to_owned(), format!("@{digest}")].map(|it| registry.site(&it, LOGIN));
    let [by_tag, by_digest] = sites.each_ref().map(start);
    assert_eq!(serving(&by_tag), id(&variant(1)));

    registry.push_wasm(&variant(2));
    await_log(&by_tag, "swapped the component");
    registry.push_wasm(b"garbage");
    await_log(&by_tag, "it is not WebAssembly");
    registry.push("application/vnd.oci.image.layer.v1.tar", b"an image", None);
    await_log(&by_tag, "it is not a Wasm artifact");
    drop(registry);
    await_log(&by_tag, "cannot poll the registry");
    let expected = [id(&variant(2)), id(&variant(1))];
    assert_eq!([serving(&by_tag), serving(&by_digest)], expected);

    drop((by_tag, by_digest));
    for (site, expected) in sites.iter().zip(expected) {
        assert_eq!(serving(&start(site)), expected);
        // The cache does it too, for a server that has no state folder.
        std::fs::remove_dir_all(site.path("ivd.state")).unwrap();
        assert_eq!(serving(&start(site)), expected);
    }
}

#[test]
fn a_start_that_gets_no_component_says_why_and_never_shows_the_password() {
    let registry = Registry::start();
    registry.push_wasm(&variant(1));
    let small = registry.site(":live", LOGIN).config("[limits]\ncomponent_size = '1 KiB'");
    for (site, why) in [
        (registry.site(":live", "ci:wrong-sesame"), "docker login"),
        (registry.site(":absent", LOGIN), "manifest unknown"),
        (small, "limits.component_size"),
    ] {
        let ran = Ran::from(serve_command(&site).output().unwrap());
        assert_has(&ran.stderr, &["oci://", why]);
        assert!(!ran.ok && !ran.stderr.contains("sesame"), "{ran:?}");
    }
}

#[test]
fn a_signature_travels_in_the_manifest() {
    let registry = Registry::start();
    let site = registry.site(":live", LOGIN);
    let trusted = new_key(&site, "key");
    let site = site.config(&trusted);
    let push_signed = |wasm: &[u8]| {
        registry.push("application/wasm", wasm, Some(&sign(&site, wasm, "key")));
    };
    push_signed(&variant(1));
    let server = start(&site);
    registry.push_wasm(&variant(2));
    await_log(&server, "it has no signature");
    assert_eq!(serving(&server), id(&variant(1)));
    push_signed(&variant(2));
    await_serving(&server, &variant(2));
}
