//! TLS from PEM files, which may be renewed while we serve.

use super::socket::Stream;
use crate::Host;
use crate::config::http::Tls;
use anyhow::{Context, Result};
use arc_swap::ArcSwap;
use ivd_settings::text_file;
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio_rustls::TlsAcceptor;

const MAX_FILE_BYTES: u64 = 1024 * 1024;

/// Polling sees every way of replacing a file: a write, a rename, or a symlink further up.
const POLL_INTERVAL: Duration = Duration::from_secs(2);

/// The first byte that a TLS client sends.
const HANDSHAKE_RECORD: u8 = 0x16;

pub struct Certificate {
    server: ArcSwap<ServerConfig>,
    first: Pem,
}

/// The content of the two files.
#[derive(Clone, PartialEq)]
struct Pem {
    chain: String,
    key: String,
}

pub enum Handshake {
    Done(Stream),
    /// The client speaks plain HTTP, and can be told so.
    NotTls(Stream),
}

impl Certificate {
    pub fn load(files: &Tls) -> Result<Arc<Self>> {
        let first = Pem::read(files)?;
        Ok(Arc::new(Self { server: ArcSwap::new(first.server(files)?), first }))
    }

    pub async fn handshake(&self, stream: Stream) -> io::Result<Handshake> {
        let mut stream = BufReader::with_capacity(1, stream);
        if stream.fill_buf().await? != [HANDSHAKE_RECORD] {
            return Ok(Handshake::NotTls(Box::new(stream)));
        }
        let acceptor = TlsAcceptor::from(self.server.load_full());
        Ok(Handshake::Done(Box::new(acceptor.accept(stream).await?)))
    }

    /// Takes up each new pair of files that fit together. It never ends.
    pub async fn follow(&self, host: &Host) {
        let (mut in_service, mut last_failure) = (self.first.clone(), None);
        loop {
            tokio::time::sleep(POLL_INTERVAL).await;
            let Some(files) = host.state().config.http.tls.clone() else { continue };
            let known = in_service.clone();
            let renewal = tokio::task::spawn_blocking(move || {
                let changed = Some(Pem::read(&files)?).filter(|pem| *pem != known);
                changed.map(|pem| anyhow::Ok((pem.server(&files)?, pem))).transpose()
            });
            let renewal = renewal.await.map_err(anyhow::Error::from).flatten();
            let failure = renewal.as_ref().err().map(|error| format!("{error:#}"));
            if let Some(cause) = failure.as_ref().filter(|_| failure != last_failure) {
                tracing::warn!(cause, "the old TLS certificate stays in service");
            }
            last_failure = failure;
            if let Ok(Some((server, pem))) = renewal {
                self.server.store(server);
                in_service = pem;
                tracing::info!("a new TLS certificate is in service");
            }
        }
    }
}

impl Pem {
    fn read(files: &Tls) -> Result<Self> {
        let read = |path: &Path| {
            text_file::read(path, MAX_FILE_BYTES)
                .with_context(|| format!("cannot read {}, a PEM file of [tls]", path.display()))
        };
        Ok(Self { chain: read(&files.certificate)?, key: read(&files.key)? })
    }

    /// The parser's own errors are dropped, since they may quote a line of the key.
    fn server(&self, files: &Tls) -> Result<Arc<ServerConfig>> {
        let (chain_name, key_name) = (files.certificate.display(), files.key.display());
        let chain: Result<Vec<_>, _> =
            CertificateDer::pem_slice_iter(self.chain.as_bytes()).collect();
        let chain = chain.ok().filter(|chain| !chain.is_empty());
        let chain =
            chain.with_context(|| format!("{chain_name} holds no whole PEM certificate"))?;
        let key = PrivateKeyDer::from_pem_slice(self.key.as_bytes()).ok();
        let key =
            key.with_context(|| format!("{key_name} holds no unencrypted PEM private key"))?;
        // Named, since an embedder's build may hold a second provider.
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let mut server = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(chain, key)
            .with_context(|| format!("{key_name} is not a usable key for {chain_name}"))?;
        server.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec(), b"http/1.0".to_vec()];
        Ok(Arc::new(server))
    }
}
