//! Reaches a server through its admin listener, or else through its state folder.

use crate::admin::routes;
use crate::config::http::Address;
use crate::swap::{Artifact, Purpose};
use crate::{Config, Host, PluginList, Status, SwapOptions, SwapReport};
use anyhow::{Context, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::{Method, RequestBuilder};
use serde::de::DeserializeOwned;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::Path;
use std::time::{Duration, Instant};

/// A server may have to compile the component, and index large catalogs with it.
const SERVER_TIMEOUT: Duration = Duration::from_secs(600);
const CONNECT_TIME: Duration = Duration::from_secs(10);

/// The slot that a command is about.
pub enum Target {
    /// That of an endpoint, or else the shared one.
    Component(Option<String>),
    Plugin(String),
}

pub struct Control {
    pub config: Config,
}

impl Control {
    pub fn new(config: Config) -> Result<Self> {
        ensure!(config.file.is_some(), "name the server's config with --config FILE");
        Ok(Self { config })
    }

    /// `file` is where the artifact was read from.
    pub async fn swap(self, artifact: Artifact, file: &Path, target: Target) -> Result<String> {
        let origin = std::path::absolute(file)?.display().to_string();
        let upload = |request: RequestBuilder| {
            let signature = artifact.signature.iter().map(|it| BASE64_STANDARD.encode(it));
            let request = request.body(artifact.wasm.clone());
            signature.fold(request, |request, it| request.header(routes::SIGNATURE_HEADER, it))
        };
        let route = target.route(routes::SWAP, routes::ADD_PLUGIN);
        if let Some(report) = self.change(route, &target, Some(&origin), upload).await? {
            return Ok(target.in_service(&report));
        }
        let options = target.options(Some(&artifact)).origin(origin);
        let host = self.attach().await?;
        let report = match &target {
            Target::Component(_) => host.swap_with(artifact.wasm, options).await?,
            Target::Plugin(name) => host.add_plugin_with(name, artifact.wasm, options).await?,
        };
        hand_over(&host, &target, &report).await
    }

    pub async fn roll_back(self, target: Target) -> Result<String> {
        let route = target.route(routes::ROLLBACK, routes::ROLLBACK_PLUGIN);
        if let Some(report) = self.change(route, &target, None, |it| it).await? {
            return Ok(target.in_service(&report));
        }
        let (host, options) = (self.attach().await?, target.options(None));
        let report = match &target {
            Target::Component(_) => host.roll_back(options).await?,
            Target::Plugin(name) => host.roll_back_plugin(name.clone(), options).await?,
        };
        hand_over(&host, &target, &report).await
    }

    pub async fn remove_plugin(self, name: String) -> Result<String> {
        let (target, origin) = (Target::Plugin(name.clone()), "plugin remove");
        if let Some(report) =
            self.change(routes::REMOVE_PLUGIN, &target, Some(origin), |it| it).await?
        {
            return Ok(target.in_service(&report));
        }
        let host = self.attach().await?;
        let report = host.remove_plugin_with(name, target.options(None).origin(origin)).await?;
        hand_over(&host, &target, &report).await
    }

    pub async fn plugins(self) -> Result<PluginList> {
        match self.ask(Method::GET, routes::PLUGINS, &[], |it| it).await? {
            Some(plugins) => Ok(plugins),
            None => Ok(self.attach().await?.plugins()),
        }
    }

    pub async fn status(self) -> Result<Status> {
        match self.ask(Method::GET, routes::STATUS, &[], |it| it).await? {
            Some(status) => Ok(status),
            None => Ok(self.attach().await?.status()),
        }
    }

    async fn attach(self) -> Result<Host> {
        Host::open(self.config, Purpose::Attach).await
    }

    async fn change(
        &self,
        route: &str,
        target: &Target,
        origin: Option<&str>,
        fill: impl FnOnce(RequestBuilder) -> RequestBuilder,
    ) -> Result<Option<SwapReport>> {
        let chosen = match target {
            Target::Component(endpoint) => ("endpoint", endpoint.as_deref()),
            Target::Plugin(name) => ("name", Some(name.as_str())),
        };
        let by = user();
        self.ask(Method::POST, route, &[chosen, ("origin", origin), ("by", by.as_deref())], fill)
            .await
    }

    /// There is no answer where the config has no admin listener, or nothing listens there.
    async fn ask<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        query: &[(&str, Option<&str>)],
        fill: impl FnOnce(RequestBuilder) -> RequestBuilder,
    ) -> Result<Option<T>> {
        let Some(admin) = &self.config.admin else { return Ok(None) };
        let address = &admin.listen;
        // Plain HTTP, which needs no certificates, and a token that is not for a proxy's eyes.
        let client = reqwest::Client::builder().tls_certs_only([]).no_proxy();
        let (client, authority) = match address {
            // Only the server knows which port it got.
            Address::Tcp(listen) if listen.ends_with(":0") => return Ok(None),
            Address::Tcp(listen) => (client, reachable(listen)),
            #[cfg(unix)]
            Address::Unix(socket) => (client.unix_socket(socket.clone()), "localhost".to_owned()),
            #[cfg(not(unix))]
            Address::Unix(_) => return Ok(None),
        };
        let query = query.iter().filter_map(|(key, value)| Some((key, (*value)?)));
        let url = url::Url::parse_with_params(&format!("http://{authority}{path}"), query)
            .context("`admin.listen` is no address")?;
        let client = client.connect_timeout(CONNECT_TIME).timeout(SERVER_TIMEOUT).build()?;
        let request = client.request(method, url).bearer_auth(admin.token.expose().trim());
        let reply = match fill(request).send().await {
            Err(error) if error.is_connect() => return Ok(None),
            reply => reply.with_context(|| {
                format!("the admin listener at {address} broke off; is `admin.token` the server's?")
            })?,
        };
        let strange = || format!("what answers at {address} is no admin listener of ivd-mcp");
        if !reply.status().is_success() {
            let reply: serde_json::Value = reply.json().await.with_context(strange)?;
            bail!("{}", reply["error"].as_str().with_context(strange)?);
        }
        reply.json().await.with_context(strange).map(Some)
    }
}

impl Target {
    fn route(&self, of_component: &'static str, of_plugin: &'static str) -> &'static str {
        if matches!(self, Self::Component(_)) { of_component } else { of_plugin }
    }

    pub fn options(&self, artifact: Option<&Artifact>) -> SwapOptions {
        let mut options = user().into_iter().fold(SwapOptions::default(), SwapOptions::by);
        if let Self::Component(Some(path)) = self {
            options = options.endpoint(path);
        }
        artifact.iter().flat_map(|it| &it.signature).fold(options, SwapOptions::signature)
    }

    /// The report, after the name of a plugin.
    pub fn describe(&self, report: &SwapReport) -> String {
        match self {
            Self::Component(_) => report.to_string(),
            Self::Plugin(name) => format!("the plugin {name} as {report}"),
        }
    }

    fn in_service(&self, report: &SwapReport) -> String {
        match self {
            Self::Plugin(name) if report.is_removal() => {
                format!("Removed the plugin {name}: {report}")
            }
            _ => format!("In service: {}", self.describe(report)),
        }
    }
}

/// Who runs this command, by the environment's word. A container's often has none.
fn user() -> Option<String> {
    let names = ["IVD_MCP_USER", "SUDO_USER", "USER", "USERNAME"].into_iter();
    let name = names.filter_map(|name| std::env::var(name).ok()).find(|it| !it.is_empty());
    #[cfg(unix)]
    let name = name.or_else(|| Some(format!("uid {}", rustix::process::getuid().as_raw())));
    name
}

/// A listener on every address is reached on loopback.
fn reachable(listen: &str) -> String {
    match listen.parse::<SocketAddr>() {
        Ok(address) if address.ip().is_unspecified() => {
            let loopback: IpAddr = match address {
                SocketAddr::V4(_) => Ipv4Addr::LOCALHOST.into(),
                SocketAddr::V6(_) => Ipv6Addr::LOCALHOST.into(),
            };
            SocketAddr::new(loopback, address.port()).to_string()
        }
        _ => listen.to_owned(),
    }
}

/// Waits until a running server has followed the choice that is now in the state folder.
async fn hand_over(host: &Host, target: &Target, report: &SwapReport) -> Result<String> {
    let (folder, state) = (&host.journal().folder, host.state());
    let slot = &match target {
        Target::Component(endpoint) => state.chosen_slot(endpoint.as_deref())?.config.name.clone(),
        Target::Plugin(name) => state.plugins.known(name)?.config.name.clone(),
    };
    let (start, is_running) = (Instant::now(), folder.has_running_server());
    folder.update(slot, None, |history| history.awaited = is_running)?;
    while folder.has_running_server() {
        folder.refresh()?;
        let history = folder.history(slot);
        if !history.awaited {
            if history.current().is_some_and(|entry| entry.id.to_string() == report.component) {
                return Ok(target.in_service(report));
            }
            let last = history.events.last().map(ToString::to_string);
            bail!("the server did not keep it: {}", last.unwrap_or_default());
        }
        ensure!(start.elapsed() < SERVER_TIMEOUT, "the server has not taken it up; see its log");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    let next = match target {
        Target::Plugin(name) if report.is_removal() => format!("not serve the plugin {name}"),
        _ => format!("serve {}", target.describe(report)),
    };
    Ok(format!("No server is running on this config. The next will {next}"))
}

/// What `check` prints of a version that passes.
pub fn passes(target: &Target, report: &SwapReport) -> String {
    let same = if report.changes.is_empty() { "\n  no tool changes" } else { "" };
    format!("Passes, and would serve: {}{same}", target.describe(report))
}
