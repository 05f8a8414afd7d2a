//! Plugins that are written and built as their authors would, once for all tests.
//!
//! Each is a new project with one more tool, `help_NAME`. Asked nothing, that says [`FIRST`].
//! It can also try a file, a socket or the environment.

use crate::support::*;
use ivd_testbed::process::output;
use ivd_testbed::{guests, install};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

pub const FIRST: &str = "the first edition";

pub static RUST: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let project = Project::new("rust", "rust");
    project.site.write("rust/src/reach.rs", include_str!("reach.rs"));
    project.edit("src/lib.rs", "mod ivd;", "mod ivd;\nmod reach;");
    project.edit("src/lib.rs", "vec![", "vec![reach::tool(), ");
    project.build_and_test()
});

pub static JAVASCRIPT: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let project = Project::new("javascript", "javascript");
    project.site.write("javascript/src/reach.js", include_str!("reach.js"));
    let import = "import { reach } from './reach.js';\nexport const tools = exportTools(reach, ";
    project.edit("src/plugin.js", "export const tools = exportTools(", import);
    project.build_and_test()
});

/// It has the manual's `ivd__width` too.
pub static PYTHON: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let project = Project::new("python", "python");
    project.site.write("python/src/reach.py", include_str!("reach.py"));
    project.edit("src/plugin.py", "from ivd ", "import reach\nfrom ivd ");
    let manual = include_str!("../../docs/plugins.md").split_once("```python").unwrap().1;
    let source = project.read("src/plugin.py") + manual.split_once("```").unwrap().0;
    project.site.write("python/src/plugin.py", source);
    project.build_and_test()
});

/// In Rust, with an index of its own that `ivd__widths` reads. The second also calls a built-in
/// tool, which reads the component's.
pub static INDEXED: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
    let project = Project::new("indexed", "rust");
    project.edit("src/ivd.rs", r#"world: "plugin""#, r#"world: "indexed-plugin""#);
    project.site.write("indexed/src/lib.rs", include_str!("indexed.rs"));
    let alone = project.build();
    let find = r##"call_built_in(&catalog, "ivd__find_tables", r#"{"question": "orders"}"#)"##;
    project.edit("src/lib.rs", r#"find_table(&catalog, "order").map(|it| it.name)"#, find);
    [alone, project.build()]
});

struct Project {
    site: Site,
    folder: PathBuf,
    language: &'static str,
}

impl Project {
    fn new(name: &str, language: &'static str) -> Self {
        let site = Site::new();
        let ran = site.run(&["plugin", "new", name, "--lang", language]);
        assert!(ran.ok, "{ran:?}");
        Self { folder: site.path(name), site, language }
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.folder.join(file)).unwrap()
    }

    fn edit(&self, file: &str, from: &str, to: &str) {
        let text = self.read(file);
        assert_has(&text, &[from]);
        fs::write(self.folder.join(file), text.replacen(from, to, 1)).unwrap();
    }

    /// Gives the file that the project's own config names.
    fn build(&self) -> Vec<u8> {
        let printed = self.follow_readme(0);
        assert!(!printed.contains("warning"), "{printed}");
        let config: toml::Table = self.read("ivd.toml").parse().unwrap();
        fs::read(self.folder.join(config["plugin"][0]["path"].as_str().unwrap())).unwrap()
    }

    fn build_and_test(&self) -> Vec<u8> {
        let wasm = self.build();
        let passed = match self.language {
            "rust" => "1 passed",
            "javascript" => "pass 1",
            _ => "Ran 1 test",
        };
        assert_has(self.follow_readme(1), &[passed]);
        wasm
    }

    /// Runs one line of the README's first block, and gives all that it printed.
    fn follow_readme(&self, line: usize) -> String {
        let readme = self.read("README.md");
        let command = readme.split_once("```sh\n").unwrap().1.lines().nth(line).unwrap();
        let (mut shell, server) = (self.shell(), ivd_mcp());
        shell.envs(server.get_envs().filter_map(|(name, value)| Some((name, value?))));
        shell.env("IVD_MCP", server.get_program()).env("IVD_MCP_COMPILER", super::COMPILER);
        output(shell.args(["-c", &format!("{command} 2>&1")]).current_dir(&self.folder)).unwrap()
    }

    /// A shell that has the language's toolchain.
    fn shell(&self) -> Command {
        let mut shell = match self.language {
            "javascript" => install::with_node("sh").unwrap(),
            _ => Command::new("sh"),
        };
        if self.language == "rust" {
            // The projects share their dependencies' builds, and nothing of this workspace's.
            let shared = Path::new(env!("CARGO_TARGET_TMPDIR")).join("plugin-builds");
            shell.env("CARGO_BUILD_BUILD_DIR", shared).env("RUSTC", guests::rustc().unwrap());
            for name in ["CARGO_TARGET_DIR", "LD_LIBRARY_PATH", "RUSTFLAGS"] {
                shell.env_remove(name);
            }
        }
        shell
    }
}
