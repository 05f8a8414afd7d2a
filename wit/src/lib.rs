//! Rust bindings for the WIT package `ivd:mcp`, which lies in this crate's `mcp` folder.
//!
//! There is a module, and a feature of the same name, for each side that binds it: `guest`,
//! `host` and `provider`.

/// What a tool component calls, and the `prepare` export that it may implement.
#[cfg(feature = "guest")]
#[allow(missing_docs, unsafe_code, reason = "generated bindings")]
pub mod guest {
    wit_bindgen::generate!({
        path: "mcp",
        world: "preparing",
        pub_export_macro: true,
        export_macro_name: "export_prepare",
        default_bindings_module: "ivd_wit::guest",
    });

    pub use exports::ivd::mcp::prepare;
    pub use ivd::mcp::{catalog_model as model, catalog_query as query, endpoint};

    /// What a tool component needs to serve plugins.
    pub mod extensible {
        wit_bindgen::generate!({
            path: "mcp",
            world: "extensible",
            pub_export_macro: true,
            export_macro_name: "export_toolkit",
            default_bindings_module: "ivd_wit::guest::extensible",
            with: {
                "ivd:mcp/catalog-model@0.1.0": crate::guest::model,
                "ivd:mcp/catalog-query@0.1.0": crate::guest::query,
                "ivd:mcp/endpoint@0.1.0": crate::guest::endpoint,
            },
        });

        pub use exports::ivd::mcp::toolkit;
        pub use ivd::mcp::plugins;
    }
}

/// What a wasmtime host implements.
#[cfg(feature = "host")]
#[allow(missing_docs, unsafe_code, reason = "generated bindings")]
pub mod host {
    wasmtime::component::bindgen!({
        path: "mcp",
        world: "preparing",
        imports: {
            "ivd:mcp/catalog-query.survey": async | trappable,
            "ivd:mcp/catalog-query.database-names": async | trappable,
            "ivd:mcp/catalog-query.[static]catalog.open": async | trappable,
            "ivd:mcp/catalog-query.[method]catalog.prepared": async | trappable,
            "ivd:mcp/catalog-query.[method]catalog.prepared-by-prefix": async | trappable,
            default: trappable,
        },
        exports: { default: async },
        with: { "ivd:mcp/catalog-query.catalog": OpenCatalog },
    });

    /// Both ends of each interface that a host carries between a component and its plugins.
    pub mod relay {
        wasmtime::component::bindgen!({
            path: "mcp",
            inline: "
                package ivd:host;
                world relay {
                    import ivd:mcp/plugins@0.1.0;
                    import ivd:mcp/toolkit@0.1.0;
                    export ivd:mcp/toolkit@0.1.0;
                    export ivd:mcp/tools@0.1.0;
                }
            ",
            imports: {
                "ivd:mcp/plugins.list-tools": trappable,
                "ivd:mcp/plugins.find-tool": trappable,
                default: async | trappable,
            },
            exports: { default: async },
            with: {
                "ivd:mcp/catalog-model": crate::host::ivd::mcp::catalog_model,
                "ivd:mcp/catalog-query": crate::host::ivd::mcp::catalog_query,
            },
        });

        pub use exports::ivd::mcp::{toolkit as exported_toolkit, tools};
        pub use ivd::mcp::{plugins, toolkit};
    }

    pub use relay::plugins;

    /// What a `catalog` handle stands for: one database's snapshot, as an endpoint shows it.
    #[derive(Clone)]
    pub struct OpenCatalog {
        /// The record's name.
        pub database: String,
        pub snapshot: std::sync::Arc<ivd_catalog::Snapshot>,
        /// Its age, where it could not be revalidated.
        pub stale: Option<std::time::Duration>,
        pub shows_source: bool,
    }

    pub use ivd::mcp::{catalog_model as model, catalog_query as query, endpoint};

    /// The answer to each `catalog-query` call, from a snapshot.
    pub mod answers {
        ivd_catalog::define_answers!();
    }
}

/// What the stand-in host inside a packed component implements.
#[cfg(feature = "provider")]
#[allow(missing_docs, unsafe_code, reason = "generated bindings")]
pub mod provider {
    wit_bindgen::generate!({
        path: "mcp",
        world: "provider",
        pub_export_macro: true,
        export_macro_name: "export_provider",
        default_bindings_module: "ivd_wit::provider",
    });

    pub use exports::ivd::mcp::{
        catalog_model as model, catalog_query as query, endpoint, plugins,
    };

    /// The answer to each `catalog-query` call, from a snapshot.
    pub mod answers {
        ivd_catalog::define_answers!();
    }
}

/// The name and text of each file of the package, for a project that binds it by itself.
pub const FILES: &[(&str, &str)] = &[
    ("catalog-model.wit", include_str!("../mcp/catalog-model.wit")),
    ("catalog-query.wit", include_str!("../mcp/catalog-query.wit")),
    ("endpoint.wit", include_str!("../mcp/endpoint.wit")),
    ("plugins.wit", include_str!("../mcp/plugins.wit")),
    ("prepare.wit", include_str!("../mcp/prepare.wit")),
    ("toolkit.wit", include_str!("../mcp/toolkit.wit")),
    ("tools.wit", include_str!("../mcp/tools.wit")),
    ("worlds.wit", include_str!("../mcp/worlds.wit")),
];
