//! Reaches a server through its admin listener, or else through its state folder.

use super::Target;
use crate::admin::routes;
use crate::config::http::Address;
use crate::swap::{Artifact, Purpose};
use crate::{Config, Host, Status, SwapReport};
use anyhow::{Context, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::{Method, RequestBuilder};
use serde::de::DeserializeOwned;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::{Duration, Instant};

/// A server may have to compile the component, and index large catalogs with it.
const SERVER_TIMEOUT: Duration = Duration::from_secs(600);
const CONNECT_TIME: Duration = Duration::from_secs(10);

pub struct Control {
    pub config: Config,
}

impl Control {
    pub fn new(config: Config) -> Result<Self> {
        ensure!(config.file.is_some(), "name the server's config with --config FILE");
        Ok(Self { config })
    }

    pub async fn swap(self, artifact: Artifact, origin: String, target: Target) -> Result<String> {
        let query = [("endpoint", target.endpoint.as_deref()), ("origin", Some(&origin))];
        let upload = |request: RequestBuilder| {
            let signature = artifact.signature.iter().map(|it| BASE64_STANDARD.encode(it));
            let request = request.body(artifact.wasm.clone());
            signature.fold(request, |request, it| request.header(routes::SIGNATURE_HEADER, it))
        };
        if let Some(report) = self.ask(Method::POST, routes::SWAP, &query, upload).await? {
            return Ok(in_service(&report));
        }
        let (host, options) = (self.attach().await?, target.options(&artifact).origin(origin));
        let report = host.swap_with(artifact.wasm, options).await?;
        hand_over(&host, &target, &report).await
    }

    pub async fn roll_back(self, target: Target) -> Result<String> {
        let query = [("endpoint", target.endpoint.as_deref())];
        if let Some(report) = self.ask(Method::POST, routes::ROLLBACK, &query, |it| it).await? {
            return Ok(in_service(&report));
        }
        let host = self.attach().await?;
        let report = host.roll_back(target.endpoint.clone()).await?;
        hand_over(&host, &target, &report).await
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
    let slot = &state.chosen_slot(target.endpoint.as_deref())?.config.name;
    let (start, is_running) = (Instant::now(), folder.has_running_server());
    folder.update(slot, None, |history| history.awaited = is_running)?;
    while folder.has_running_server() {
        folder.refresh()?;
        let history = folder.history(slot);
        if !history.awaited {
            if history.current().is_some_and(|entry| entry.id.to_string() == report.component) {
                return Ok(in_service(report));
            }
            let last = history.events.last().map(ToString::to_string);
            bail!("the server did not keep it: {}", last.unwrap_or_default());
        }
        ensure!(start.elapsed() < SERVER_TIMEOUT, "the server has not taken it up; see its log");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    Ok(format!("No server is running on this config. The next will serve {report}"))
}

fn in_service(report: &SwapReport) -> String {
    format!("In service: {report}")
}
