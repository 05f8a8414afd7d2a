//! What a plugin was written in, so that its author is told of a fault in their own terms.

use super::Fault;
use memchr::memmem;

const MAX_WORDS_BYTES: usize = 300;

/// A guess from the marks that the stock toolchains leave. It decides nothing but wording.
#[derive(Clone, Copy, Default)]
pub enum Language {
    JavaScript,
    Python,
    Rust,
    #[default]
    Other,
}

impl Language {
    pub fn of(wasm: &[u8]) -> Self {
        // The runtimes of the first two have parts in Rust.
        let marks = [
            ("componentize-py", Self::Python),
            ("StarlingMonkey", Self::JavaScript),
            ("wit-bindgen-rust", Self::Rust),
        ];
        let found =
            marks.into_iter().find(|(mark, _)| memmem::find(wasm, mark.as_bytes()).is_some());
        found.map(|(_, language)| language).unwrap_or_default()
    }

    /// Puts the cause of a crash, as the guest wrote it to its log, in place of the bare trap.
    pub fn explain(self, fault: Fault, complaints: &[String]) -> Fault {
        let names_error = |line: &&String| {
            let kind = line.split(':').next().unwrap_or_default();
            !kind.contains(' ') && kind.starts_with(char::is_alphabetic) && kind != "note"
        };
        let mut lines = complaints.iter();
        let cause = match self {
            // A traceback ends in its exception, and the runtime's own panic follows that.
            Self::Python => {
                let after = lines.clone().rposition(|line| line.starts_with("Traceback"));
                let mut rest = lines.clone().skip(after.unwrap_or(complaints.len()) + 1);
                let panic = || lines.skip_while(|line| !line.contains("panicked at")).nth(1);
                rest.find(names_error).or_else(panic)
            }
            Self::JavaScript => lines.clone().rfind(|line| line.contains("Error")).or(lines.next()),
            Self::Rust | Self::Other => lines.next_back(),
        };
        match (fault, cause) {
            (Fault::Trap(_), Some(cause)) => {
                let cause = cause[..cause.floor_char_boundary(MAX_WORDS_BYTES)].trim();
                Fault::Trap(cause.replace(char::is_control, " "))
            }
            (fault, _) => fault,
        }
    }

    /// What to do about a fault, to follow a semicolon.
    pub fn remedy(self, fault: &Fault) -> Option<&'static str> {
        Some(match (fault, self) {
            (Fault::NoInstance(_), _) | (Fault::Limit("stack" | "reply"), _) => return None,
            (Fault::Limit("memory"), Self::JavaScript) => {
                "that counts the JavaScript engine too, and [plugin.limits] can raise it"
            }
            (Fault::Limit("memory"), Self::Python) => {
                "that counts the Python interpreter too, and [plugin.limits] can raise it"
            }
            (Fault::Limit(_), _) => "[plugin.limits] can raise it",
            (_, Self::JavaScript) => {
                "in JavaScript, return a value or throw a ToolError, and use no `import()` or `fetch`"
            }
            (_, Self::Python) => {
                "in Python, return a value or raise ToolError, and use no file or socket"
            }
            (_, Self::Rust) => {
                "in Rust, return Ok with some text or Err, and use no file or socket"
            }
            (_, Self::Other) => return None,
        })
    }
}
