//! Gathers the tables that one column might refer to, each with a score and a reason.

use super::column_name::{ColumnName, glue};
use super::habits::Habits;
use super::table_names::Ending;
use crate::joining::join::Reason;
use crate::language::{is_among, singular};

/// What each sort of evidence scores, where 100 is a column that bears a table's whole name.
const TABLE_NAME: i32 = 100;
const KEY_NAME: i32 = 90;
const PRECEDENTS: i32 = 105;
const ONE_PRECEDENT: i32 = 82;
const CAPTION: i32 = 88;
const PARENT: i32 = 92;
const AUTHOR: i32 = 80;
const ABBREVIATION: i32 = 90;
const SYNONYM: i32 = 72;
const INITIALS: i32 = 62;
const BEGINNING: i32 = 60;

/// What is taken off for words of the column's name that the table's lacks.
const ROLE_BEFORE: i32 = 12;
const ROLE_AFTER: i32 = 20;
const WORD_AFTER: i32 = 28;
/// And for words of the table's name that the column's lacks.
const TAG: i32 = 6;
const MODULE: i32 = 14;
const SUBMODULE: i32 = 22;
const OTHER_WORD: i32 = 32;
/// Where each has words that the other lacks, they may be two kinds of one thing.
const BOTH_DIFFER: i32 = 14;
/// Columns that mean a table use its whole name, if any of them does.
const CALLED_OTHERWISE: i32 = 9;
/// The referring table's name has the words that its column's lacks. Then `order_line.type_id`
/// means the order's type before any other, but `order_line.user_id` a user.
const KIN: i32 = 8;
/// What a table gains for each further prefix that it shares with the referring one.
const SAME_MODULE: i32 = 6;
/// What an abbreviated name loses where it is of another module.
const OTHER_MODULE: i32 = 4;
/// The most that a table gains over its namesakes in other modules, by how often it is referred to.
const POPULAR: u32 = 8;

/// Words that follow a table's name, and still mean a row of that table.
const ROLES: &str = "from to source src target dest parent child old new default";
/// Words that follow a table's name, and mean something else.
const KINDS: &str = "type kind class category group status state line item detail level version \
    name date count tip tur grup durum";
const PARENTS: &str = "parent ust";

pub struct Candidate {
    pub target: u32,
    /// The target's column, where the evidence names it.
    pub counterpart: Option<usize>,
    pub score: i32,
    pub reason: Reason,
}

/// One column, and what has been found for it.
pub struct Evidence<'a> {
    habits: &'a Habits<'a>,
    table: u32,
    column: usize,
    name: &'a ColumnName,
    found: Vec<Candidate>,
}

impl<'a> Evidence<'a> {
    pub fn new(habits: &'a Habits<'a>, table: u32, column: usize) -> Self {
        let name = &habits.schema.columns(table)[column];
        Self { habits, table, column, name, found: Vec::new() }
    }

    fn add(&mut self, target: u32, score: i32, reason: Reason) {
        self.found.push(Candidate { target, counterpart: None, score, reason });
    }

    /// The evidence that is spelled out: names of tables and keys, precedents and captions.
    pub fn exact(mut self) -> Vec<Candidate> {
        let (habits, stem) = (self.habits, &self.name.stem);
        for (start, end) in
            (0..stem.len()).flat_map(|start| (start + 1..=stem.len()).map(move |end| (start, end)))
        {
            if let Some(cost) = self.cost_of_rest(start, end) {
                self.match_span(&glue(&stem[start..end]), cost);
            }
        }
        for (target, is_whole) in habits.captions.find(habits.schema, self.table, self.column) {
            self.add(target, CAPTION - if is_whole { 0 } else { ROLE_BEFORE }, Reason::Caption);
        }
        if is_among(PARENTS, &self.name.glued()) {
            self.add(self.table, PARENT, Reason::Parent);
        }
        if self.name.is_audit {
            for users in ["user", "usr", "kullanici"] {
                for target in habits.schema.names.called(users, self.table) {
                    self.add(target, AUTHOR, Reason::Author);
                }
            }
        }
        self.found
    }

    /// What it costs that only some words of the stem name the target. None where they cannot.
    fn cost_of_rest(&self, start: usize, end: usize) -> Option<i32> {
        let after = &self.name.stem[end..];
        let may_follow = |word: &String| match &self.name.mark {
            Some(mark) if mark.leads => !is_among(KINDS, &singular(word)),
            _ => is_among(ROLES, word),
        };
        let is_role = self.name.is_audit || after.iter().all(|word| is_among(ROLES, word));
        let cost = if start > 0 { ROLE_BEFORE + start as i32 } else { 0 }
            + match after.len() as i32 {
                0 => 0,
                words => words + if is_role { ROLE_AFTER } else { WORD_AFTER },
            };
        // `max_users` has no mark, and only ends in a table's name.
        let may_have_rest = self.name.mark.is_some() || self.habits.omits_marks;
        (after.iter().all(may_follow) && (cost == 0 || may_have_rest)).then_some(cost)
    }

    /// `rest` is the cost of the words of the stem that are not in `glued`.
    fn match_span(&mut self, glued: &str, rest: i32) {
        let (habits, mark) = (self.habits, self.name.mark_text());
        for ending in habits.schema.names.ending_in(glued, self.table) {
            // `order_user` has a `user_id` of its own, so it only refers to users as we do.
            let is_partial = ending.skipped > habits.schema.names.of(ending.table).prefix;
            if is_partial
                && (ending.table == self.table || habits.schema.refers_by(ending.table, glued))
                && !is_among(PARENTS, &self.name.stem[0])
            {
                continue;
            }
            let score = TABLE_NAME - rest - self.cost_of_skipped(ending, glued, rest > 0);
            self.add(ending.table, score, Reason::TableName);
        }
        for &(target, likeness) in habits.key_names.tables(glued, mark) {
            self.add(target, KEY_NAME + likeness - rest, Reason::KeyName);
        }
        let is_telling = self.name.mark.is_some() && !is_among(KINDS, glued);
        if let Some(it) = habits.precedents.of(glued, mark).filter(|it| is_telling || it.is_usual) {
            let score = if it.count > 1 { PRECEDENTS } else { ONE_PRECEDENT } - rest;
            let (counterpart, reason) = (Some(it.counterpart), Reason::Precedent(it.count));
            self.found.push(Candidate { target: it.target, counterpart, score, reason });
        }
    }

    fn cost_of_skipped(&self, ending: &Ending, glued: &str, column_has_more: bool) -> i32 {
        let schema = self.habits.schema;
        let (own, theirs) = (schema.names.of(self.table), schema.names.of(ending.table));
        let cost_of = |at: usize| match &theirs.words[at] {
            word if own.has(word) => 0,
            word if at < theirs.prefix && at == theirs.silent && !schema.is_word(word) => MODULE,
            _ if at < theirs.prefix => SUBMODULE,
            _ => OTHER_WORD,
        };
        let (is_partial, mentions) =
            (ending.skipped > theirs.prefix, schema.mentions(ending.table));
        let cost = match (theirs.silent..ending.skipped).map(cost_of).sum() {
            0 if !is_partial => {
                -SAME_MODULE * (ending.skipped.saturating_sub(theirs.silent + 1) as i32)
            }
            0 if is_among(KINDS, glued) && ending.table != self.table => -KIN,
            0 => KIN,
            cost if !is_partial => {
                let popularity = (2 * (mentions + 1).ilog2()).min(POPULAR) as i32;
                cost - popularity + if column_has_more { BOTH_DIFFER / 2 } else { 0 }
            }
            // Any table may have a type of its own.
            cost if is_among(KINDS, glued) => cost + OTHER_WORD,
            cost if column_has_more => cost + BOTH_DIFFER,
            cost if mentions > 0 => cost + CALLED_OTHERWISE,
            cost => cost,
        };
        cost + if ending.lacks_tag { TAG } else { 0 }
    }

    /// The evidence that takes some imagination: abbreviations, synonyms and initials.
    pub fn loose(mut self) -> Vec<Candidate> {
        let (schema, stem, glued) = (self.habits.schema, &self.name.stem, self.name.glued());
        self.match_spelling(stem, 0, false);
        if let [_, .., last] = &stem[..] {
            self.match_spelling(std::slice::from_ref(last), ROLE_BEFORE, false);
        }
        if self.name.is_strongly_marked() {
            self.match_meanings(&glued);
            self.match_beginning(&glued);
        }
        self.found.retain(|it| !schema.refers_by(it.target, &glued) || it.target == self.table);
        self.found
    }

    fn match_meanings(&mut self, glued: &str) {
        let schema = self.habits.schema;
        let meanings = schema.lexicon.get(glued).into_iter().flat_map(|entry| &entry.meanings);
        for (word, likeness) in meanings.filter(|(word, _)| *word != glued) {
            // A translation scores in full, and a mere synonym less.
            let score = SYNONYM - ((0.8 - likeness).max(0.0) * 50.0) as i32;
            for target in schema.names.called(&singular(word), self.table) {
                if schema.coded_prefix(target) == schema.names.of(target).prefix {
                    self.add(target, score, Reason::Synonym);
                }
            }
            let is_short_for_it = word.starts_with(&glued[..1]) && word.len() > 2;
            if is_short_for_it && schema.lexicon[word].is_only_abbreviation() {
                self.match_spelling(std::slice::from_ref(word), 0, true);
            }
        }
    }

    /// The tables that go by first letters or first words.
    fn match_beginning(&mut self, glued: &str) {
        let schema = self.habits.schema;
        // `VEMASTER` for vendors: the main table of a module that goes by the word's first letters.
        if let Some(letters) = glued.get(..2).filter(|_| schema.is_word(glued)) {
            for ending in schema.names.ending_in(letters, self.table).filter(|it| it.lacks_tag) {
                self.add(ending.table, INITIALS, Reason::Abbreviation);
            }
        }
        if let Some(target) = self.habits.abbreviations.by_initials(glued) {
            self.add(target, INITIALS, Reason::Abbreviation);
        }
        for &target in schema.names.beginning_with(glued) {
            self.add(target, BEGINNING, Reason::Abbreviation);
        }
    }

    /// With `must_end`, only the tables whose names end in these very letters count.
    fn match_spelling(&mut self, stem: &[String], rest: i32, must_end: bool) {
        let (schema, glued) = (self.habits.schema, glue(stem));
        let own = schema.names.of(self.table);
        for it in self.habits.abbreviations.find(stem).iter() {
            let theirs = schema.names.of(it.table);
            let is_kin = it.lead.len() > 1 && own.spoken().starts_with(&it.lead);
            let has_lead = !it.lead.is_empty() && !is_kin;
            let is_excluded = match must_end {
                true => !theirs.subject.ends_with(&glued),
                // A name that is spelled out has been weighed already.
                false => {
                    theirs.subject == glued || (has_lead && (rest > 0 || is_among(KINDS, &glued)))
                }
            };
            if is_excluded || (it.table == self.table && glued.len() <= own.subject.len()) {
                continue;
            }
            let is_called_otherwise =
                has_lead && (schema.count(&theirs.subject) > 0 || schema.mentions(it.table) > 0);
            let mut modules = theirs.words[theirs.silent..schema.coded_prefix(it.table)].iter();
            let cost = rest
                + if is_called_otherwise { CALLED_OTHERWISE } else { 0 }
                + if modules.any(|word| !own.has(word)) { OTHER_MODULE } else { 0 };
            let likeness = if is_kin { it.score_among_kin } else { it.score };
            self.add(it.table, likeness * ABBREVIATION / 100 - cost, Reason::Abbreviation);
        }
    }
}
