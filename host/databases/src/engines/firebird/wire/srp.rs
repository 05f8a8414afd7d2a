//! The client's side of Secure Remote Password, as Firebird varies it.
//!
//! A number is hashed without its leading zero bytes, even where that number is itself a hash.
//! Only the proof uses the plugin's own hash; all the rest is SHA-1.

use num_bigint::BigUint;
use sha1::{Digest, Sha1};
use sha2::{Sha224, Sha256, Sha384, Sha512};
use std::io;
use std::sync::LazyLock;

type Hash = fn(&[&[u8]]) -> Vec<u8>;

/// The server's names for its SRP plugins. We begin with the first.
pub const PLUGINS: [(&str, Hash); 5] = [
    ("Srp256", hash::<Sha256>),
    ("Srp", hash::<Sha1>),
    ("Srp512", hash::<Sha512>),
    ("Srp384", hash::<Sha384>),
    ("Srp224", hash::<Sha224>),
];

const GENERATOR: u8 = 2;
static PRIME: LazyLock<BigUint> = LazyLock::new(|| {
    let digits = b"E67D2E994B2F900C3F41F08F5BB2627ED0D49EE1FE767A52EFCD565CD6E76881\
                   2C3E1E9CE8F0A8BEA6CB13CD29DDEBF7A96D4A93B55D488DF099A15C89DCB064\
                   0738EB2CBDD9A8F7BAB561AB1B0DC1C6CDABF303264A08D1BCA932D1F1EE428B\
                   619D970F342ABA9A65793B8B2F041AE5364350C16F735F56ECBCA87BD57B29E7";
    BigUint::parse_bytes(digits, 16).unwrap_or_default()
});

/// A key pair for one login.
pub struct KeyPair {
    private: BigUint,
    public: BigUint,
}

/// Shows that we know the password.
pub struct Proof {
    /// In hexadecimal, as it is sent.
    pub text: String,
    /// What the server now knows too, and nobody else.
    pub session_key: Vec<u8>,
}

impl KeyPair {
    pub fn random() -> io::Result<Self> {
        let mut private = [0; 32];
        getrandom::fill(&mut private).map_err(|error| io::Error::other(error.to_string()))?;
        let private = BigUint::from_bytes_be(&private);
        Ok(Self { public: power(&private), private })
    }

    /// In hexadecimal, as it is sent.
    pub fn public_key(&self) -> String {
        self.public.to_str_radix(16)
    }

    /// `challenge` holds the user's salt and the server's public key. A malformed one gives none.
    pub fn prove(
        &self,
        plugin: Hash,
        user: &str,
        password: &str,
        challenge: &[u8],
    ) -> Option<Proof> {
        let (salt, rest) = split_counted(challenge)?;
        let server_key = BigUint::parse_bytes(split_counted(rest)?.0, 16)?;
        let prime = &*PRIME;
        if server_key >= *prime || server_key == BigUint::ZERO {
            return None;
        }
        let [modulus, ours, theirs] = [prime, &self.public, &server_key].map(BigUint::to_bytes_be);
        let multiplier = sha1_number(&[&modulus, &vec![0; modulus.len() - 1], &[GENERATOR]]);
        let scrambler = sha1_number(&[&ours, &theirs]);
        let login = hash::<Sha1>(&[user.as_bytes(), b":", password.as_bytes()]);
        let secret = sha1_number(&[salt, &login]);

        let base = (server_key + prime - multiplier * power(&secret) % prime) % prime;
        let shared = base.modpow(&(&self.private + scrambler * secret), prime);
        let session_key = hash::<Sha1>(&[&shared.to_bytes_be()]);

        let group = sha1_number(&[&modulus]).modpow(&sha1_number(&[&[GENERATOR]]), prime);
        let [group, user] = [group, sha1_number(&[user.as_bytes()])].map(|it| it.to_bytes_be());
        let proof = plugin(&[&group, &user, salt, &ours, &theirs, &session_key]);
        Some(Proof { text: BigUint::from_bytes_be(&proof).to_str_radix(16), session_key })
    }
}

fn power(exponent: &BigUint) -> BigUint {
    BigUint::from(GENERATOR).modpow(exponent, &PRIME)
}

fn hash<D: Digest>(parts: &[&[u8]]) -> Vec<u8> {
    parts.iter().fold(D::new(), D::chain_update).finalize().to_vec()
}

fn sha1_number(parts: &[&[u8]]) -> BigUint {
    BigUint::from_bytes_be(&hash::<Sha1>(parts))
}

/// Splits off as many bytes as the first two say.
fn split_counted(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    rest.split_at_checked(u16::from_le_bytes(*length).into())
}
