//! Whatever befalls the folder, the answers stay right and the process stays up.

use super::*;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

const CANNOT_KEEP: &str = "cannot keep snapshots on disk";

fn site() -> Site {
    own_cache().sqlite("DB", &large_schema())
}

/// The same command, after some words to its shell.
fn after(setup: &str, command: &Command) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{setup}; exec \"$0\" \"$@\"")]).arg(command.get_program());
    shell.args(command.get_args()).current_dir(command.get_current_dir().unwrap());
    shell.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell
}

fn edit(file: &Path, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(file).unwrap();
    change(&mut bytes);
    fs::write(file, bytes).unwrap();
}

type Mishap<'a> = &'a dyn Fn(&mut Vec<u8>);

#[test]
fn a_file_that_is_cut_short_damaged_or_foreign_is_dropped_and_made_again() {
    let (site, other) = (site(), own_cache().sqlite("DB", "CREATE TABLE item (other)"));
    let right = answered(&mut find_item(&site)).stdout;
    answered(&mut find_item(&other));
    for ending in [".snapshot", ".index", ".probe", ".head"] {
        let foreign = fs::read(&files(&other, ending)[0]).unwrap();
        let mishaps: [Mishap<'_>; 4] = [
            &|bytes| bytes.clear(),
            &|bytes| bytes.truncate(bytes.len() - 9),
            &|bytes| *bytes.last_mut().unwrap() ^= 1,
            &|bytes| bytes.clone_from(&foreign),
        ];
        for mishap in mishaps {
            edit(&files(&site, ending)[0], mishap);
            let ran = answered(&mut find_item(&site));
            assert_eq!(ran.stdout, right);
            assert_has(&ran.stderr, &["dropped a file of the cache", ending]);
        }
    }
    assert!(was_cached(&answered(&mut find_item(&site))));
}

/// No build reads another's snapshots, so all that a later one owes them is to be undisturbed.
#[test]
fn the_files_of_the_first_format_do_no_harm_under_their_own_names_or_ours() {
    let site = own_cache().sqlite("DB", "CREATE TABLE item (id)");
    let right = answered(&mut find_item(&site)).stdout;
    let old = entries(ivd_testbed::workspace().join("tests/fixtures/compat/cache-1"));
    assert_eq!(old.len(), 4);
    let ours = files(&site, "");
    for file in old {
        let namesake = ours.iter().find(|it| it.extension() == file.extension()).unwrap();
        edit(namesake, |bytes| *bytes = fs::read(&file).unwrap());
        fs::copy(&file, folder(&site).join(file.file_name().unwrap())).unwrap();
    }
    assert_eq!(answered(&mut find_item(&site)).stdout, right);
    assert!(was_cached(&answered(&mut find_item(&site))));
}

#[test]
fn files_that_are_cut_short_overwritten_or_removed_under_a_server_do_not_touch_it() {
    let site = site().with("max_age = '0s'\nmax_wait = '100s'");
    answered(&mut find_item(&site));
    let server = start(&site);
    let ask = |at: usize| {
        let table = generated::table_name(at);
        assert_has(server.describe(&table), &[&generated::last_column(at)]);
        assert_has(server.text(FIND, json!({"question": table})), &[&table]);
    };
    ask(1);
    files(&site, "").iter().for_each(|file| edit(file, |bytes| bytes.fill(0xff)));
    ask(50);
    files(&site, "").iter().for_each(|file| edit(file, Vec::clear));
    ask(99);
    fs::remove_dir_all(site.path("cache")).unwrap();
    eventually("the snapshot to be written again", || {
        ask(7);
        files(&site, ".snapshot").len() == 1
    });
    assert_eq!(count(&server, LOADED), 0);
}

#[test]
fn a_full_disk_costs_only_a_warning() {
    let site = site();
    let ran = answered(&mut after("trap '' XFSZ; ulimit -f 16", &find_item(&site)));
    assert_eq!(ran.stderr.matches(CANNOT_KEEP).count(), 1, "{ran:?}");
    assert_eq!(files(&site, ""), Vec::<PathBuf>::new());
    assert_eq!(answered(&mut find_item(&site)).stdout, ran.stdout);
}

#[test]
fn a_read_only_folder_is_read_and_never_hides_a_change() {
    let site = site();
    answered(&mut find_item(&site));
    let set_mode = |mode| fs::set_permissions(folder(&site), Permissions::from_mode(mode)).unwrap();
    set_mode(0o500);
    // No mode stops root.
    let read_only = |command| after("trap '' XFSZ; ulimit -f 0", &command);
    assert!(was_cached(&answered(&mut read_only(find_item(&site)))));
    site.execute("DB", "ALTER TABLE item ADD price");
    let describe = site.command(&["call", DESCRIBE, "table=item"]);
    assert_has(answered(&mut read_only(describe)).stdout, &["price"]);
    set_mode(0o700);
}

#[test]
fn a_folder_that_cannot_be_made_costs_only_a_warning() {
    let site = site().file("cache", "This is a file.");
    assert_has(answered(&mut find_item(&site)).stderr, &[CANNOT_KEEP]);
}

#[test]
fn in_a_shared_folder_nothing_is_trusted_that_another_user_could_have_put_there() {
    let site = site();
    answered(&mut find_item(&site));
    let own = folder(&site);
    for path in files(&site, "").into_iter().chain([own.clone(), site.path("cache")]) {
        fs::set_permissions(path, Permissions::from_mode(0o777)).unwrap();
    }
    assert_has(answered(&mut find_item(&site)).stderr, &["another user", LOADED, INDEXED]);
    assert_eq!(own.metadata().unwrap().permissions().mode() & 0o777, 0o700);

    fs::remove_dir_all(&own).unwrap();
    fs::create_dir(site.path("elsewhere")).unwrap();
    std::os::unix::fs::symlink(site.path("elsewhere"), &own).unwrap();
    assert_has(answered(&mut find_item(&site)).stderr, &[CANNOT_KEEP]);
    assert_eq!(entries(site.path("elsewhere")), Vec::<PathBuf>::new());
}

#[test]
fn a_process_that_is_killed_during_a_write_leaves_the_last_snapshot_whole() {
    // Reading so small a snapshot writes no copy of it.
    let site = own_cache().sqlite("DB", "CREATE TABLE item (id)");
    answered(&mut find_item(&site));
    site.execute("DB", &format!("DROP TABLE item; {} ALTER TABLE item ADD price", large_schema()));
    // Like `kill -9`, this signal runs no code of ours, and it is sure to come within the write.
    let killed = after("ulimit -c 0; ulimit -f 16", &find_item(&site)).output().unwrap();
    assert_eq!(killed.status.code(), None, "{killed:?}");
    let is_draft = |file: &PathBuf| file.extension().is_none();
    let draft = files(&site, "").into_iter().find(is_draft).unwrap();
    age(&draft, 2);

    let ran = answered(&mut site.command(&["call", DESCRIBE, "table=item", "--log", "info"]));
    assert_has(&ran.stdout, &["price"]);
    assert!(ran.stderr.contains("found a snapshot") && !ran.stderr.contains("dropped"), "{ran:?}");
    assert!(!draft.exists());
}

#[test]
fn processes_that_share_a_folder_each_follow_the_database() {
    let site = site().with("max_age = '0s'\nmax_wait = '100s'");
    let servers = [start(&site), start(&site)];
    for step in 0..4 {
        let (table, site) = (&format!("step_{step}"), &site);
        site.execute("DB", &format!("CREATE TABLE {table} (id)"));
        std::thread::scope(|scope| {
            for server in &servers {
                scope.spawn(move || {
                    assert_has(
                        server.text(FIND, json!({"question": table})),
                        &[&format!("E\":\"{table}")],
                    );
                });
            }
            let called = site.run(&["call", DESCRIBE, &format!("table={table}")]);
            assert_has(called.stdout, &["\"found\":true"]);
        });
    }
    assert!(servers.iter().all(|server| count(server, "WARN") == 0));
}
