//! Uses the Rust API of version 0.1, as a dependent crate may. Nothing here runs: it only has to
//! compile. Add to it at each release, and never change it to make it compile.
#![allow(
    dead_code,
    clippy::type_complexity,
    clippy::too_many_arguments,
    reason = "it spells out an API"
)]

/// Each struct can be built by a literal of exactly these fields.
macro_rules! literals {
    ($($name:path { $($field:ident: $type:ty),* })*) => {$(
        const _: () = {
            fn build($($field: $type),*) -> $name {
                $name { $($field),* }
            }
        };
    )*};
}

/// Each struct has at least these fields.
macro_rules! fields {
    ($($name:ty { $($field:ident $(: $type:ty)?),* })*) => {$(
        const _: fn($name) = |it| { $(let _ $(: &$type)? = &it.$field;)* };
    )*};
}

/// Each enum can be matched by exactly these patterns.
macro_rules! matches_all {
    ($($name:ty { $($case:ident $(($type:ty))?),* })*) => {$(
        const _: fn($name) = |it| {
            type Enum = $name;
            $($(let _: fn($type) -> Enum = Enum::$case;)?)*
            match it { $(Enum::$case { .. } => {})* }
        };
    )*};
}

/// Each function or constant has this type.
macro_rules! typed {
    ($($item:expr => $type:ty;)*) => {$(const _: fn() = || { let _: $type = $item; };)*};
}

/// The types implement these traits.
macro_rules! implements {
    ($([$($bound:tt)*] $($name:ty),*;)*) => {$(
        const _: fn() = || {
            fn holds<T: $($bound)*>() {}
            $(holds::<$name>();)*
        };
    )*};
}

mod catalog;
mod host;
mod tools;
mod wit;
