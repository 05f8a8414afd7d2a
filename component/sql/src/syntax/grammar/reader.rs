//! Reads the grammar's notation. The text is the project's own, and any test fails on a slip in it.

use super::{Class, Feature, Grammar, Guard, Node, Rule};
use std::collections::HashMap;

const CLASSES: &[(&str, Class)] = &[
    ("identifier", Class::Identifier),
    ("label", Class::Label),
    ("word", Class::Word),
    ("backticked", Class::Backticked),
    ("introducer", Class::Introducer),
    ("string", Class::String),
    ("text_as_name", Class::TextAsName),
    ("number", Class::Number),
    ("parameter", Class::Parameter),
    ("operator", Class::Operator),
    ("token", Class::Token),
    ("end", Class::End),
];

struct Reader {
    rest: &'static str,
    rules: HashMap<&'static str, usize>,
    guards: HashMap<&'static str, usize>,
}

pub fn read(text: &'static str) -> Grammar {
    let heads =
        text.lines().filter(|it| !it.starts_with([' ', '#'])).filter_map(|it| it.split_once(" = "));
    let rules = heads.enumerate().map(|(at, (name, _))| (name.trim_start_matches('@'), at));
    let mut reader = Reader { rest: text, rules: rules.collect(), guards: HashMap::new() };
    let rules = (0..reader.rules.len()).map(|_| reader.rule()).collect();

    let (features, mut guards) = (Feature::all(), Vec::from_iter(reader.guards));
    guards.sort_unstable_by_key(|(_, at)| *at);
    let guard = |(text, _): (&'static str, usize)| {
        let name = text.trim_start_matches('!');
        let feature = features.iter().find(|it| it.name == name).cloned();
        let servers = feature.as_ref().map_or(name, |it| it.servers);
        Guard { servers, is_negated: name != text, feature }
    };
    Grammar { rules, guards: guards.into_iter().map(guard).collect() }
}

impl Reader {
    /// Passes over spaces and comments, and says whether the rule ends there.
    fn is_at_rules_end(&mut self) -> bool {
        loop {
            self.rest = self.rest.trim_start_matches(' ');
            match self.rest.as_bytes() {
                [b'#', ..] => self.rest = &self.rest[self.rest.find('\n').unwrap_or(0)..],
                [b'\n', b' ' | b'\n' | b'#', ..] => self.rest = &self.rest[1..],
                rest => return matches!(rest, [] | [b'\n', ..]),
            }
        }
    }

    fn eat(&mut self, sign: &str) -> bool {
        self.rest.strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn until(&mut self, end: char) -> &'static str {
        let (text, rest) = self.rest.split_once(end).expect("the grammar closes what it opens");
        self.rest = rest;
        text
    }

    fn rule(&mut self) -> Rule {
        self.is_at_rules_end();
        let is_memoized = self.until('=').trim_start().starts_with('@');
        Rule { body: self.choice(), is_memoized }
    }

    fn choice(&mut self) -> Node {
        let mut items = vec![self.sequence()];
        while self.eat("|") {
            items.push(self.sequence());
        }
        if items.len() == 1 { items.remove(0) } else { Node::Choice(items) }
    }

    fn sequence(&mut self) -> Node {
        let mut items = Vec::new();
        while !self.is_at_rules_end() && !self.rest.starts_with(['|', ')']) {
            if self.eat("<") {
                let (text, next) = (self.until('>'), self.guards.len());
                let guard = *self.guards.entry(text).or_insert(next);
                items.push(Node::Guarded(guard, self.sequence().into()));
            } else {
                items.push(self.item());
            }
        }
        if items.len() == 1 { items.remove(0) } else { Node::Sequence(items) }
    }

    fn item(&mut self) -> Node {
        if self.eat("-") {
            return Node::Drop(self.item().into());
        }
        if let Some(sign) = ["&", "!"].into_iter().find(|it| self.eat(it)) {
            return Node::Lookahead { item: self.item().into(), is_wanted: sign == "&" };
        }
        let mut item = self.atom();
        while let Some(sign) = ["...", "?", "*", "+"].into_iter().find(|it| self.eat(it)) {
            let (min, max) = (usize::from(sign == "+"), if sign == "?" { 1 } else { usize::MAX });
            item = match sign {
                "..." => Node::List(item.into()),
                _ => Node::Repeat { item: item.into(), min, max },
            };
        }
        item
    }

    fn atom(&mut self) -> Node {
        if self.eat("(") {
            let group = self.choice();
            self.until(')');
            group
        } else if self.eat("'") {
            Node::Sign(self.until('\''))
        } else if self.eat("{") {
            Node::Insert(self.until('}'))
        } else {
            let end = self.rest.find(|it: char| !it.is_ascii_alphanumeric() && !"_$".contains(it));
            let (word, rest) = self.rest.split_at(end.unwrap_or(0));
            self.rest = rest;
            if word.starts_with(|it: char| it.is_ascii_uppercase()) {
                return Node::Keyword(word);
            }
            let class = || CLASSES.iter().find(|it| it.0 == word).map(|it| Node::Class(it.1));
            self.rules.get(word).map(|at| Node::Rule(*at)).or_else(class).expect(word)
        }
    }
}
