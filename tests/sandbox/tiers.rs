//! Quick code serves first, optimised code takes over, and both are kept on disk.

use super::*;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;
use std::process::Command;

const OPTIMISED: &str = "optimised the code";

/// With a cache of the site's own.
fn command(site: &Site, arguments: &[&str], compiler: &str) -> Command {
    let mut command = site.command(arguments);
    command.env("IVD_MCP_CACHE", site.path("cache")).env("IVD_MCP_COMPILER", compiler);
    command
}

/// Gives its log.
fn call(site: &Site, compiler: &str) -> String {
    let mut command = command(site, &["call", "help_index", "--log", "ivd_mcp=debug"], compiler);
    let ran = Ran::from(command.output().unwrap());
    assert!(ran.ok && ran.stdout.contains("hello"), "{ran:?}");
    ran.stderr
}

/// Each file of machine code, with a number that changes when it is written again.
fn cached(site: &Site) -> Vec<(PathBuf, u64)> {
    let files = fs::read_dir(site.path("cache/code-v1")).unwrap().map(|it| it.unwrap().path());
    let code = files.filter(|file| file.extension().is_some_and(|it| it == "cwasm"));
    code.map(|file| (file.clone(), fs::metadata(file).unwrap().ino())).collect()
}

/// The faulty guest, with one more core module, of which each instance has `copies`.
fn site_with_module(wat: &str, copies: usize) -> Site {
    use wasm_encoder::{ComponentSection, InstanceSection, ModuleArg, RawSection};
    let mut wasm = fs::read(faulty()).unwrap();
    let parts = wasmparser::Parser::new(0).parse_all(&wasm);
    let modules = parts.filter(|it| matches!(it, Ok(wasmparser::Payload::ModuleSection { .. })));
    let (index, mut instances) = (modules.count() as u32, InstanceSection::new());
    for _ in 0..copies {
        instances.instantiate(index, [] as [(&str, ModuleArg); 0]);
    }
    let id = wasm_encoder::ComponentSectionId::CoreModule.into();
    RawSection { id, data: &wat::parse_str(wat).unwrap() }.append_to_component(&mut wasm);
    instances.append_to_component(&mut wasm);
    faulty_site().file("tools.wasm", wasm)
}

#[test]
fn optimised_code_takes_over_with_no_request_lost_and_the_next_start_has_it_at_once() {
    let site = faulty_site().config("limits.kept_replies = 0");
    let server = site.start(&mut command(&site, &["serve"], ""));
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                eventually("the optimiser", || {
                    let is_optimised = server.process.log().contains(OPTIMISED);
                    assert_has(order(&server, "tells_what_prepare_learned"), &["(2, None"]);
                    is_optimised
                });
            });
        }
    });
    let code = cached(&site);
    assert_eq!(code.len(), 1, "the quick code is removed");
    call(&site, "");
    call(&site, "cranelift");
    assert_eq!(cached(&site), code);
}

#[test]
fn a_short_command_compiles_once_and_the_next_not_at_all() {
    let site = faulty_site();
    call(&site, "winch");
    let code = cached(&site);
    call(&site, "winch");
    assert_eq!((code.len(), cached(&site)), (1, code));
}

#[test]
fn the_limits_hold_in_each_tier() {
    for compiler in ["winch", "cranelift"] {
        let site = faulty_site().config("limits.compute = '500ms'");
        let server = site.start(&mut command(&site, &["serve"], compiler));
        assert_has(order(&server, "spins_forever"), &["limits.compute"]);
        assert_has(order(&server, "eats_memory"), &["limits.memory"]);
        assert_has(order(&server, "recurses"), &["limits.stack"]);
    }
}

#[test]
fn a_call_that_overflows_the_stack_only_in_quick_code_is_answered_by_the_optimised() {
    // A thousand frames of 16 KB in locals, which an optimiser leaves out.
    let wat = format!(
        "(module (start $start) (func $start (call $deeper (i32.const 1000)))
           (func $deeper (param i32) (local {})
             (if (local.get 0) (then (call $deeper (i32.sub (local.get 0) (i32.const 1)))))))",
        "i64 ".repeat(2000)
    );
    let site = site_with_module(&wat, 1).config("limits.time = '2m'");
    let quick = Ran::from(command(&site, &["call", "help_index"], "winch").output().unwrap());
    assert_has(quick.stderr, &["limits.stack"]);
    call(&site, "");
}

#[test]
fn what_the_quick_compiler_cannot_take_goes_to_the_optimiser() {
    let site = site_with_module("(module (func $first (return_call $next)) (func $next))", 1);
    assert_has(call(&site, ""), &["the quick compiler cannot take it"]);
}

#[test]
fn there_is_room_for_a_runtime_of_many_modules_and_no_more_in_either_tier() {
    let (many, too_many) = (site_with_module("(module)", 100), site_with_module("(module)", 300));
    for compiler in ["winch", "cranelift"] {
        call(&many, compiler);
        let ran =
            Ran::from(command(&too_many, &["call", "help_index"], compiler).output().unwrap());
        assert!(!ran.ok && ran.stderr.contains("instance"), "{ran:?}");
    }
}

#[test]
fn code_that_is_cut_damaged_or_open_to_others_is_made_anew() {
    let site = faulty_site();
    call(&site, "winch");
    let (file, _) = cached(&site).remove(0);
    let whole = fs::read(&file).unwrap();
    let mut damaged = whole.clone();
    damaged[whole.len() / 3] ^= 1;
    for (bytes, mode) in [(&whole[..100], 0o600), (&[], 0o600), (&damaged, 0o600), (&whole, 0o666)]
    {
        fs::write(&file, bytes).unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(mode)).unwrap();
        call(&site, "winch");
        assert!(fs::read(&file).unwrap() == whole);
        assert_eq!(fs::metadata(&file).unwrap().mode() & 0o777, 0o600);
    }
}

#[test]
fn a_cache_that_others_can_write_to_is_not_used() {
    let site = faulty_site();
    fs::create_dir_all(site.path("cache/code-v1")).unwrap();
    fs::set_permissions(site.path("cache/code-v1"), fs::Permissions::from_mode(0o777)).unwrap();
    assert_has(call(&site, ""), &["no compile cache", "another user can write"]);
    assert_eq!(cached(&site), []);
}

#[test]
fn an_unknown_compiler_is_refused_with_the_known_ones() {
    let ran = Ran::from(command(&faulty_site(), &["call", "help_index"], "fast").output().unwrap());
    assert_has(ran.stderr, &["IVD_MCP_COMPILER", "cranelift or winch"]);
}
