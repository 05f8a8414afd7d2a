//! A socket that carries the protocol's words and byte strings (XDR), in clear or under Arc4.

use rc4::{KeyInit, Rc4, StreamCipher};
use std::io::{self, ErrorKind};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};

/// The first word of each packet.
pub mod operation {
    pub const CONNECT: u32 = 1;
    pub const ACCEPT: u32 = 3;
    pub const REJECT: u32 = 4;
    pub const RESPONSE: u32 = 9;
    pub const ATTACH: u32 = 19;
    pub const CONTINUE_LOGIN: u32 = 92;
    pub const ACCEPT_IN_CLEAR: u32 = 94;
    pub const ENCRYPT: u32 = 96;
    pub const ACCEPT_TO_ENCRYPT: u32 = 98;
}

/// Firebird 3's protocol, number 13: the first with SRP, and the last that the driver knows.
pub const PROTOCOL: u32 = 0xffff_800d;
/// Words are big-endian, whatever the machine.
pub const GENERIC_ARCHITECTURE: u32 = 1;
/// The server may put off some replies, as the driver expects.
pub const LAZY_SEND: u32 = 5;

/// No string in a login comes near this, and a copy moves this much at a time.
const BUFFER_BYTES: usize = 64 * 1024;

/// Bytes to send.
#[derive(Default)]
pub struct Packet(Vec<u8>);

impl Packet {
    pub fn new(words: &[u32]) -> Self {
        Self::default().words(words)
    }

    pub fn words(mut self, words: &[u32]) -> Self {
        self.0.extend(words.iter().flat_map(|word| word.to_be_bytes()));
        self
    }

    /// With their length before them, and padding after.
    pub fn bytes(mut self, bytes: impl AsRef<[u8]>) -> Self {
        self = self.words(&[bytes.as_ref().len() as u32]);
        self.0.extend(bytes.as_ref());
        self.0.resize(self.0.len().next_multiple_of(4), 0);
        self
    }
}

pub struct Channel {
    input: Half<OwnedReadHalf>,
    output: Half<OwnedWriteHalf>,
}

/// One direction. Each has its own stream of keys.
struct Half<Socket> {
    socket: Socket,
    cipher: Option<Rc4>,
}

impl<Socket> Half<Socket> {
    /// Encrypts or decrypts, which are the same.
    fn apply_cipher(&mut self, bytes: &mut [u8]) {
        if let Some(cipher) = &mut self.cipher {
            cipher.apply_keystream(bytes);
        }
    }
}

impl Channel {
    pub fn new(socket: TcpStream) -> io::Result<Self> {
        socket.set_nodelay(true)?;
        let (input, output) = socket.into_split();
        Ok(Self {
            input: Half { socket: input, cipher: None },
            output: Half { socket: output, cipher: None },
        })
    }

    /// From here on, in both directions.
    pub fn encrypt(&mut self, key: &[u8]) -> io::Result<()> {
        let cipher = || Rc4::new_from_slice(key).map_err(|_| ErrorKind::InvalidInput);
        (self.input.cipher, self.output.cipher) = (Some(cipher()?), Some(cipher()?));
        Ok(())
    }

    pub async fn send(&mut self, mut packet: Packet) -> io::Result<()> {
        self.output.apply_cipher(&mut packet.0);
        self.output.socket.write_all(&packet.0).await
    }

    async fn fill(&mut self, buffer: &mut [u8]) -> io::Result<()> {
        self.input.socket.read_exact(buffer).await?;
        self.input.apply_cipher(buffer);
        Ok(())
    }

    pub async fn words<const N: usize>(&mut self) -> io::Result<[u32; N]> {
        let mut words = [[0; 4]; N];
        self.fill(words.as_flattened_mut()).await?;
        Ok(words.map(u32::from_be_bytes))
    }

    pub async fn bytes(&mut self) -> io::Result<Vec<u8>> {
        let [length] = self.words().await?.map(|word| word as usize);
        if length > BUFFER_BYTES {
            return Err(ErrorKind::InvalidData.into());
        }
        let mut bytes = vec![0; length.next_multiple_of(4)];
        self.fill(&mut bytes).await?;
        bytes.truncate(length);
        Ok(bytes)
    }

    /// Copies both ways until one side ends.
    pub async fn splice(&mut self, other: &mut Self) -> io::Result<()> {
        tokio::select! {
            biased;
            ended = copy(&mut self.input, &mut other.output) => ended,
            ended = copy(&mut other.input, &mut self.output) => ended,
        }
    }
}

async fn copy(from: &mut Half<OwnedReadHalf>, to: &mut Half<OwnedWriteHalf>) -> io::Result<()> {
    let mut buffer = vec![0; BUFFER_BYTES];
    loop {
        let length = from.socket.read(&mut buffer).await?;
        if length == 0 {
            return Ok(());
        }
        let bytes = &mut buffer[..length];
        from.apply_cipher(bytes);
        to.apply_cipher(bytes);
        to.socket.write_all(bytes).await?;
    }
}
