//! Text whose character set the database does not know.
//!
//! The connection is always UTF8, so the server converts all text that has a character set. Text
//! in NONE arrives as it was stored.

use crate::LOG;
use encoding_rs::Encoding;

/// The encoding that one of Firebird's names means, such as `WIN1254`, or a standard label.
pub fn encoding(name: &str) -> Option<&'static Encoding> {
    let name = name.trim().to_ascii_uppercase();
    let label = match name.as_str() {
        "NONE" | "UNICODE_FSS" | "ASCII" => "utf-8".to_owned(),
        "KOI8R" => "koi8-r".to_owned(),
        "KOI8U" => "koi8-u".to_owned(),
        "DOS866" => "ibm866".to_owned(),
        "TIS620" => "tis-620".to_owned(),
        "BIG_5" => "big5".to_owned(),
        "SJIS_0208" | "CP943C" => "shift_jis".to_owned(),
        "EUCJ_0208" => "euc-jp".to_owned(),
        _ => name.replace("WIN1", "WINDOWS-1").replace("ISO8859_", "ISO-8859-"),
    };
    Encoding::for_label_no_replacement(label.as_bytes()).filter(|it| it.is_ascii_compatible())
}

/// Reads bytes as UTF-8, or where they are none, in the encoding of the database's programs.
pub struct Decoder {
    fallback: &'static Encoding,
    database: String,
    has_warned: bool,
}

impl Decoder {
    pub fn new(fallback: Option<&'static Encoding>, database: String) -> Self {
        Self { fallback: fallback.unwrap_or(encoding_rs::UTF_8), database, has_warned: false }
    }

    pub fn decode(&mut self, bytes: &[u8]) -> String {
        if let Ok(text) = str::from_utf8(bytes) {
            return text.to_owned();
        }
        let (text, had_errors) = self.fallback.decode_without_bom_handling(bytes);
        if had_errors && !std::mem::replace(&mut self.has_warned, true) {
            tracing::warn!(target: LOG,
                database = self.database,
                "some text is not {}, and lost characters; name its character set in the URL, \
                 such as ?charset=WIN1254",
                self.fallback.name()
            );
        }
        text.into_owned()
    }
}
