//! What is allowed in the settings of plugins, but most likely not meant.

use crate::Config;
use std::path::Path;

pub fn warnings(config: &Config) -> Vec<String> {
    let (plugins, mut warnings) = (&config.plugins, Vec::new());
    if let Some(folder) = plugins.folder.as_ref().filter(|folder| !folder.is_dir()) {
        warnings.push(format!("`plugins` names {}, which is no folder", folder.display()));
    }
    let is_known = |name: &str| {
        plugins.declared_names().any(|it| it == name)
            || plugins.named(name, &config.limits).source.file().is_some_and(Path::exists)
    };
    for endpoint in &config.endpoints {
        for name in endpoint.plugins.iter().flatten().filter(|name| !is_known(name)) {
            warnings.push(format!(
                "{} lists the plugin {name}, which only `plugin add` could give it; to name a \
                 folder, put `plugins` above the config's first heading",
                endpoint.path
            ));
        }
    }
    warnings
}
