//! A saved file or a routine may hold any text.
#![no_main]

#[path = "../../../host/databases/src/loader/learning/lexemes.rs"]
mod lexemes;
#[path = "../../../host/databases/src/loader/learning/question.rs"]
mod question;
#[path = "../../../host/databases/src/loader/learning/statements.rs"]
mod statements;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let variables = statements::Variables { row_table: Some("t".into()), parameters: vec!["p"] };
    for engine in ["firebird", "mysql", "postgresql", "sqlite"] {
        let (script, _) = lexemes::split(text, engine);
        for statement in statements::find(&script) {
            statement.sql(&script, &variables);
            question::in_gap(script[statement.range.start].gap, false);
        }
    }
});
