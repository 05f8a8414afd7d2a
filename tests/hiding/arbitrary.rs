//! Schemas of every kind of object, in which each name holds a mark of its own.

use super::{assert_lacks, packed, said_about};
use crate::engines::kit::*;
use crate::support::*;
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

on!(every engine: no_hidden_mark_shows_and_no_other_is_lost);

const TABLES: usize = 5;
const ENDPOINTS: usize = 3;

/// A name, in words. It starts with a mark that is in no other name, and nowhere in the program.
#[derive(Clone)]
struct Name {
    words: Vec<String>,
    spelled: String,
}

/// Something that shows its own mark, unless one of the marks that it is built on is hidden.
struct Planted {
    mark: String,
    built_on: Vec<String>,
    /// What to ask about to see it.
    asked_as: String,
}

struct Schema {
    random: TestRng,
    engine: &'static str,
    marks: u8,
    script: Vec<String>,
    planted: Vec<Planted>,
    /// Each pattern that an endpoint may have, with the mark that it hides.
    patterns: Vec<(String, String)>,
}

impl Schema {
    /// Short marks count only as whole parts of a name, and long ones anywhere in it.
    fn mark(&mut self) -> String {
        self.marks += 1;
        let [first, second] = [self.marks / 26, self.marks % 26].map(|it| (b'a' + it) as char);
        format!("zq{first}{second}{}", if self.random.random_bool(0.5) { "x" } else { "xyz" })
    }

    /// A name that is made of others, in one of the styles that people write.
    fn name(&mut self, parts: &[&Name]) -> Name {
        let mut words = vec![self.mark()];
        words.extend(parts.iter().flat_map(|it| it.words.clone()));
        let title = |word: &String| word[..1].to_uppercase() + &word[1..];
        let titles: Vec<_> = words.iter().map(title).collect();
        let spelled = match self.random.random_range(0..5) {
            0 => titles.concat(),
            1 => titles.join(" "),
            2 => words.join("_").to_uppercase(),
            3 if words.iter().all(|word| word.len() > 5) => words.concat(),
            _ => words.join("_"),
        };
        Name { words, spelled }
    }

    fn plant(&mut self, name: &Name, asked_as: &Name, built_on: &[&Name]) {
        let marks = built_on.iter().flat_map(|it| &it.words).chain(&name.words);
        self.planted.push(Planted {
            mark: name.words[0].clone(),
            built_on: marks.cloned().collect(),
            asked_as: asked_as.spelled.clone(),
        });
    }

    /// A table with all that belongs to it. It refers to `other`.
    fn add_table(&mut self, other: Option<&Name>) -> Name {
        let table = self.name(&[]);
        let [column, plain] = [(); 2].map(|()| self.name(&[]));
        let (check, index) = (self.name(&[&column]), self.name(&[&table, &column]));
        let (trigger, view, literal) = (self.name(&[&column]), self.name(&[]), self.name(&[]));
        let [t, c, p, v] = [&table, &column, &plain, &view].map(|it| format!("\"{}\"", it.spelled));
        self.script.extend([
            format!(
                "CREATE TABLE {t} (id INTEGER NOT NULL PRIMARY KEY, {c} INTEGER, {p} INTEGER, \
                 link INTEGER, CONSTRAINT \"{}\" CHECK ({c} > 0){})",
                check.spelled,
                other.map_or(String::new(), |it| {
                    format!(", FOREIGN KEY (link) REFERENCES \"{}\" (id)", it.spelled)
                }),
            ),
            format!("CREATE INDEX \"{}\" ON {t} ({c})", index.spelled),
            format!(
                "CREATE VIEW {v} AS SELECT {c} AS n FROM {t} WHERE '{}' <> ''",
                literal.words[0]
            ),
        ]);
        let on = format!("CREATE TRIGGER \"{}\"", trigger.spelled);
        self.script.push(match self.engine {
            "sqlite" => format!("{on} AFTER INSERT ON {t} BEGIN SELECT NEW.{c}; END"),
            "firebird" => format!("{on} FOR {t} BEFORE INSERT AS BEGIN NEW.{c} = 1; END"),
            "postgresql" => format!(
                "{on} BEFORE UPDATE OF {c} ON {t} FOR EACH ROW \
                 EXECUTE FUNCTION suppress_redundant_updates_trigger()"
            ),
            _ => format!("{on} BEFORE INSERT ON {t} FOR EACH ROW SET NEW.{c} = 1"),
        });
        for name in [&table, &plain] {
            self.plant(name, &table, &[&table]);
        }
        for name in [&column, &check, &index, &trigger] {
            self.plant(name, &table, &[&table, &column]);
        }
        self.plant(&view, &view, &[]);
        self.plant(&literal, &view, &[&table, &column]);
        self.add_free_objects(&table, &column);
        self.patterns.push((table.spelled.clone(), table.words[0].clone()));
        let pattern = format!("{}.{}", table.spelled, column.spelled);
        self.patterns.push((pattern, column.words[0].clone()));
        table
    }

    /// What belongs to no table, and is named after one or is made of one.
    fn add_free_objects(&mut self, table: &Name, column: &Name) {
        let (t, c) = (&table.spelled, &column.spelled);
        let body = format!("UPDATE \"{t}\" SET \"{c}\" = 1");
        let (of_table, of_column) = ([table], [table, column]);
        // Each statement, whether its name holds the table's, and what else it is built on.
        let kinds: Vec<(String, bool, &[&Name])> = match self.engine {
            "sqlite" => Vec::new(),
            "firebird" => vec![
                (format!("CREATE PROCEDURE # AS BEGIN {body}; END"), true, &[]),
                (format!("CREATE PROCEDURE # AS BEGIN {body}; END"), false, &[]),
                ("CREATE SEQUENCE #".into(), true, &[]),
                ("CREATE DOMAIN # AS INTEGER".into(), true, &[]),
                ("CREATE EXCEPTION # 'no'".into(), true, &[]),
            ],
            "postgresql" => vec![
                (format!("CREATE PROCEDURE #() AS '{body}' LANGUAGE sql"), true, &[]),
                (format!("CREATE PROCEDURE #() AS '{body}' LANGUAGE sql"), false, &[]),
                (format!("CREATE FUNCTION #(\"{t}\") RETURNS int RETURN 1"), false, &of_table),
                (format!("CREATE SEQUENCE # OWNED BY \"{t}\".\"{c}\""), false, &of_column),
                (format!("CREATE DOMAIN # AS \"{t}\"[]"), false, &of_table),
                (format!("CREATE TYPE # AS (n int, \"{t}_row\" \"{t}\")"), false, &of_table),
                ("CREATE TYPE # AS ENUM ('a')".into(), true, &[]),
            ],
            _ => vec![
                (format!("CREATE PROCEDURE #() {body}"), true, &[]),
                (format!("CREATE PROCEDURE #() {body}"), false, &[]),
            ],
        };
        for (statement, is_named_after, built_on) in kinds {
            let name = self.name(&of_table[..usize::from(is_named_after)]);
            self.script.push(statement.replace('#', &format!("\"{}\"", name.spelled)));
            self.plant(&name, &name, built_on);
        }
    }
}

fn no_hidden_mark_shows_and_no_other_is_lost(new_database: NewDatabase) {
    let database = new_database().unwrap();
    let engine = database.engine();
    let random = TestRng::from_seed(RngAlgorithm::ChaCha, &[engine.len() as u8; 32]);
    let mut schema = Schema {
        random,
        engine,
        marks: 0,
        script: Vec::new(),
        planted: Vec::new(),
        patterns: Vec::new(),
    };
    (0..TABLES).fold(None, |last, _| Some(schema.add_table(Option::as_ref(&last))));
    let script = match engine {
        "firebird" => format!("SET TERM ^;\n{}^\nSET TERM ;^", schema.script.join("^\n")),
        _ => schema.script.join(";\n") + ";",
    };
    run(&*database, &script);

    let mut choose = || schema.patterns.iter().filter(|_| schema.random.random_bool(0.3)).collect();
    let choices: [Vec<_>; ENDPOINTS] = std::array::from_fn(|_| choose());
    let site = choices.iter().enumerate().fold(Site::new(), |site, (number, chosen)| {
        let exclude = json!(chosen.iter().map(|it| &it.0).collect::<Vec<_>>());
        site.config(&format!(
            "[[endpoint]]\npath = '/{number}'\nshow_source = true\nexclude = {exclude}"
        ))
    });
    let server = site.record("DB", &database.url()).with("max_wait = '100s'").serve();
    for (number, chosen) in choices.iter().enumerate() {
        assert!(!chosen.is_empty(), "this seed hides nothing");
        let is_hidden = |it: &&Planted| chosen.iter().any(|(_, mark)| it.built_on.contains(mark));
        let (hidden, shown): (Vec<_>, Vec<_>) = schema.planted.iter().partition(is_hidden);
        let mut names: Vec<_> = shown.iter().map(|it| it.asked_as.as_str()).chain(["zq"]).collect();
        names.dedup();
        let path = format!("/{number}");
        let said = said_about(&server.at(&path), &names);
        let hidden: Vec<_> = hidden.iter().map(|it| it.mark.as_str()).collect();
        assert_lacks(&said, &hidden);
        // Calls that name an object repeat its mark, so what is lost is looked for apart from them.
        let endpoint = server.at(&path);
        let listed = endpoint.text(SEARCH, json!({"text": "zq", "limit": 500})).to_lowercase();
        for it in shown {
            let table = all_of(&endpoint, &it.asked_as);
            let in_table =
                table["found"] == true && table.to_string().to_lowercase().contains(&it.mark);
            assert!(
                in_table || listed.contains(&it.mark),
                "{} is lost from {}",
                it.mark,
                it.asked_as
            );
        }
        if number == 0 {
            assert_lacks(&packed(&server.site, &path), &hidden);
        }
    }
}
