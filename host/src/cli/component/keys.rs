//! `component keygen` and `component sign`, whose files are minisign's.

use crate::cli::print;
use crate::swap::{signature_path, write_atomically};
use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use ivd_settings::text_file;
use minisign::{KeyPair, SecretKey};
use std::fs::{self, File};
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

const PASSWORD_VARIABLE: &str = "IVD_MCP_KEY_PASSWORD";
const MAX_KEY_BYTES: u64 = 16 * 1024;

#[derive(clap::Args)]
#[command(after_help = "The key's password is asked for, or taken from IVD_MCP_KEY_PASSWORD.")]
pub struct Generate {
    /// Where the secret key goes. The public one goes to FILE.pub
    file: PathBuf,
    /// Leave the secret key unencrypted
    #[arg(long)]
    no_password: bool,
}

#[derive(clap::Args)]
#[command(after_help = "The key's password is asked for, or taken from IVD_MCP_KEY_PASSWORD.")]
pub struct Sign {
    file: PathBuf,
    /// A minisign secret key [default: ~/.minisign/minisign.key]
    #[arg(long, env = "IVD_MCP_KEY", value_name = "FILE")]
    key: Option<PathBuf>,
}

impl Generate {
    pub fn run(self) -> Result<()> {
        let (secret, public) = (&self.file, self.file.with_added_extension("pub"));
        for file in [secret, &public] {
            ensure!(!file.exists(), "{} exists, and a key is never replaced", file.display());
        }
        let KeyPair { pk, sk } = match self.no_password {
            true => KeyPair::generate_unencrypted_keypair()?,
            false => KeyPair::generate_encrypted_keypair(password(", or pass --no-password")?)?,
        };
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let text = sk.to_box(Some("ivd-mcp secret key"))?.into_string();
        (options.write(true).create_new(true).open(secret))
            .and_then(|mut file| file.write_all(text.as_bytes()))
            .with_context(|| format!("cannot write {}", secret.display()))?;
        write_atomically(&public, pk.to_box()?.into_string().as_bytes())?;
        print(format_args!(
            "Wrote the secret key {} and the public key {}. To trust it, add this to the config:\n\n\
             [component]\ntrusted_keys = [\"{}\"]",
            secret.display(),
            public.display(),
            pk.to_base64()
        ))
    }
}

impl Sign {
    pub fn run(self) -> Result<()> {
        let wasm = fs::File::open(&self.file)
            .with_context(|| format!("cannot read {}", self.file.display()))?;
        let usual =
            || Some(dirs::home_dir()?.join(".minisign/minisign.key")).filter(|it| it.exists());
        let path = (self.key.or_else(usual))
            .context("name a secret key with --key; `ivd-mcp component keygen FILE` makes one")?;
        let key =
            read_key(&path).with_context(|| format!("cannot use the key {}", path.display()))?;
        let signature = minisign::sign(None, &key, wasm, None, Some("signature from ivd-mcp"))?;
        let beside = signature_path(&self.file);
        write_atomically(&beside, &signature.to_bytes())?;
        print(format_args!("Wrote {}", beside.display()))
    }
}

fn read_key(path: &Path) -> Result<SecretKey> {
    let text = text_file::read(path, MAX_KEY_BYTES)?;
    // From its bytes, since `minisign -W` leaves out the checksum that the crate's reader wants.
    let bytes = text.lines().nth(1).and_then(|line| BASE64_STANDARD.decode(line.trim()).ok());
    let key = bytes.and_then(|bytes| SecretKey::from_bytes(&bytes).ok());
    match key.context("it is no minisign secret key")? {
        key if key.is_encrypted() => Ok(SecretKey::from_box(text.into(), password("")?)?),
        key => Ok(key),
    }
}

/// With none, minisign asks at the terminal.
fn password(other_remedy: &str) -> Result<Option<String>> {
    let password = std::env::var(PASSWORD_VARIABLE).ok();
    ensure!(
        password.is_some() || std::io::stdin().is_terminal(),
        "there is no terminal to ask for the key's password; set {PASSWORD_VARIABLE}{other_remedy}"
    );
    Ok(password)
}
