//! The files of a new project, which lie in `assets/plugin`.
//!
//! They are written for a plugin called `my_plugin`, so that linters can read them as they are.

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Language {
    #[value(alias = "rs")]
    Rust,
    #[value(alias = "js")]
    Javascript,
    #[value(alias = "py")]
    Python,
}

/// A language's own files, and its words for the `{{blanks}}` in the common ones.
pub struct Template {
    files: &'static [(&'static str, &'static str)],
    needs: &'static str,
    source: &'static str,
    build: &'static str,
    test: &'static str,
    component: &'static str,
}

/// A path in the project, and its text. A file that Git or `cargo package` would act on is kept
/// under another name.
macro_rules! asset {
    ($folder:literal, $path:literal) => {
        asset!($folder, $path, kept as $path)
    };
    ($folder:literal, $path:literal, kept as $kept:literal) => {
        ($path, include_str!(concat!("../../../../assets/plugin/", $folder, "/", $kept)))
    };
}

const COMMON: &[(&str, &str)] =
    &[asset!("common", "README.md"), asset!("common", "ivd.toml"), asset!("common", "schema.sql")];

const RUST: Template = Template {
    files: &[
        asset!("rust", ".cargo/config.toml", kept as "config.toml"),
        asset!("rust", ".gitignore", kept as "gitignore"),
        asset!("rust", "Cargo.toml", kept as "Cargo.toml.in"),
        asset!("rust", "rustfmt.toml"),
        asset!("rust", "src/ivd.rs"),
        asset!("rust", "src/lib.rs"),
        asset!("rust", "tests/plugin.rs"),
    ],
    needs: "Rust, and `rustup target add wasm32-unknown-unknown`",
    source: "src/lib.rs",
    build: "cargo build --release --target wasm32-unknown-unknown",
    test: "cargo test --release",
    component: "target/wasm32-unknown-unknown/release/my_plugin.wasm",
};

const JAVASCRIPT: Template = Template {
    files: &[
        asset!("javascript", ".gitignore", kept as "gitignore"),
        asset!("javascript", "jsconfig.json"),
        asset!("javascript", "package.json"),
        asset!("javascript", "src/ivd.js"),
        asset!("javascript", "src/plugin.js"),
        asset!("javascript", "test/plugin.test.js"),
    ],
    needs: "Node.js 20 or later",
    source: "src/plugin.js",
    build: "npm run build",
    test: "npm test",
    component: "my_plugin.wasm",
};

const PYTHON: Template = Template {
    files: &[
        asset!("python", ".gitignore", kept as "gitignore"),
        asset!("python", "build.py"),
        asset!("python", "pyproject.toml"),
        asset!("python", "requirements.txt"),
        asset!("python", "src/ivd.py"),
        asset!("python", "src/plugin.py"),
        asset!("python", "test_plugin.py"),
    ],
    needs: "Python 3.10 or later",
    source: "src/plugin.py",
    build: "python3 build.py",
    test: "python3 -m unittest",
    component: "my_plugin.wasm",
};

impl Language {
    pub fn template(self) -> &'static Template {
        match self {
            Self::Rust => &RUST,
            Self::Javascript => &JAVASCRIPT,
            Self::Python => &PYTHON,
        }
    }
}

impl Template {
    /// Each path of the project for the plugin `name`, with its text.
    pub fn files(&self, name: &str) -> Vec<(String, String)> {
        let own = COMMON.iter().chain(self.files);
        let own = own.map(|(path, text)| ((*path).to_owned(), self.fill(text, name)));
        let wit = ivd_wit::FILES.iter();
        own.chain(wit.map(|(file, text)| (format!("wit/{file}"), (*text).to_owned()))).collect()
    }

    pub fn fill(&self, text: &str, name: &str) -> String {
        text.replace("{{needs}}", self.needs)
            .replace("{{source}}", self.source)
            .replace("{{build}}", self.build)
            .replace("{{test}}", self.test)
            .replace("{{component}}", self.component)
            .replace("my_plugin", name)
    }
}
