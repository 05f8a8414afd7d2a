//! Runs the grammar over the lexemes of one statement.

use super::grammar::{Class, GRAMMAR, Node};
use super::lexer::{Kind, Lexeme};
use super::tokens;
use crate::dialect::Lexis;
use sqlparser::tokenizer::{Token, TokenWithSpan};
use std::collections::HashMap;
use std::ops::Range;

/// How deep in the grammar's nodes a match may go. A bracket takes 17, and 1,600 fill the
/// guest's default stack.
const MAX_DEPTH: usize = 1_100;

/// A plain statement takes about a tenth of this.
const STEPS_PER_LEXEME: usize = 2_000;

pub enum Failure {
    /// No rule takes the lexeme `at`, though one would take any of `expected` there.
    Stuck {
        at: usize,
        expected: Vec<&'static Node>,
    },
    TooDeep,
}

/// A part of the rewritten statement. The numbers are those of lexemes.
#[derive(Clone)]
enum Piece {
    Lexeme(usize),
    Name(usize),
    Inserted(&'static str, usize),
    /// What a memoized rule gave, in `Matcher::kept`.
    Kept(Range<usize>),
}

/// Where a rule ended, and what it gave.
type Match = (usize, Range<usize>);

pub struct Matcher<'a> {
    lexemes: &'a [Lexeme<'a>],
    /// For each of the grammar's guards, whether the server passes it.
    passes: &'a [bool],
    pieces: Vec<Piece>,
    kept: Vec<Piece>,
    /// By rule and place.
    memo: HashMap<(usize, usize), Option<Match>>,
    farthest: usize,
    expected: Vec<&'static Node>,
    lookaheads: usize,
    depth: usize,
    steps_left: usize,
    /// While [`Self::lacking`] runs: the place in question, and the guard found for it.
    sought: Option<(usize, Option<usize>)>,
}

impl<'a> Matcher<'a> {
    pub fn new(lexemes: &'a [Lexeme<'a>], passes: &'a [bool]) -> Self {
        Self {
            lexemes,
            passes,
            pieces: Vec::new(),
            kept: Vec::new(),
            memo: HashMap::new(),
            farthest: 0,
            expected: Vec::new(),
            lookaheads: 0,
            depth: 0,
            steps_left: STEPS_PER_LEXEME * (lexemes.len() + 10),
            sought: None,
        }
    }

    /// The statement as the parser reads it.
    pub fn rewrite(mut self, lexis: &Lexis) -> Result<Vec<TokenWithSpan>, Failure> {
        let end = self.matches(&GRAMMAR.rules[0].body, 0);
        if self.steps_left == 0 {
            return Err(Failure::TooDeep);
        }
        if end.is_none() {
            return Err(Failure::Stuck { at: self.farthest, expected: self.expected });
        }
        let (mut tokens, mut pending) = (Vec::new(), std::mem::take(&mut self.pieces));
        pending.reverse();
        while let Some(piece) = pending.pop() {
            let mut push = |token: Token, at: usize| {
                let span = self.lexemes[at.min(self.lexemes.len() - 1)].span;
                tokens.push(TokenWithSpan::new(token, span));
            };
            match piece {
                Piece::Lexeme(at) => push(tokens::token(&self.lexemes[at], lexis), at),
                Piece::Name(at) => push(tokens::name(&self.lexemes[at]), at),
                Piece::Inserted(text, at) => {
                    text.split(' ').for_each(|it| push(tokens::inserted(it), at))
                }
                Piece::Kept(range) => pending.extend(self.kept[range].iter().rev().cloned()),
            }
        }
        Ok(tokens)
    }

    /// The guard of a feature that the server lacks, and that would take the lexeme `at`.
    pub fn lacking(mut self, at: usize) -> Option<usize> {
        self.sought = Some((at, None));
        self.matches(&GRAMMAR.rules[0].body, 0);
        self.sought?.1
    }

    /// Where a node that starts at `at` ends.
    fn matches(&mut self, node: &'static Node, at: usize) -> Option<usize> {
        if self.depth == MAX_DEPTH {
            self.steps_left = 0;
        }
        self.steps_left = self.steps_left.checked_sub(1)?;
        let mark = self.pieces.len();
        self.depth += 1;
        let end = match node {
            Node::Keyword(_) | Node::Sign(_) | Node::Class(_) => self.terminal(node, at),
            Node::Rule(rule) if GRAMMAR.rules[*rule].is_memoized => self.memoized(*rule, at),
            Node::Rule(rule) => self.matches(&GRAMMAR.rules[*rule].body, at),
            Node::Sequence(items) => items.iter().try_fold(at, |at, item| self.matches(item, at)),
            Node::Choice(items) => items.iter().find_map(|item| self.matches(item, at)),
            Node::Repeat { item, min, max } => self.repeat(item, at, *min..*max),
            Node::List(item) => self.list(item, at),
            Node::Lookahead { item, is_wanted } => {
                self.lookaheads += 1;
                let is_there = self.matches(item, at).is_some();
                self.lookaheads -= 1;
                (is_there == *is_wanted).then_some(at)
            }
            Node::Guarded(guard, item) if self.passes[*guard] => self.matches(item, at),
            Node::Guarded(guard, item) => self.try_lacking(*guard, item, at),
            Node::Drop(item) => self.matches(item, at),
            Node::Insert(text) => {
                self.pieces.push(Piece::Inserted(text, at));
                Some(at)
            }
        };
        self.depth -= 1;
        if end.is_none() || matches!(node, Node::Drop(_) | Node::Lookahead { .. }) {
            self.pieces.truncate(mark);
        }
        end
    }

    fn repeat(&mut self, item: &'static Node, mut at: usize, times: Range<usize>) -> Option<usize> {
        for count in 0..times.end {
            match self.matches(item, at) {
                Some(end) => at = end,
                None => return (count >= times.start).then_some(at),
            }
        }
        Some(at)
    }

    fn list(&mut self, item: &'static Node, at: usize) -> Option<usize> {
        static COMMA: Node = Node::Sign(",");
        let mut at = self.matches(item, at)?;
        loop {
            let mark = self.pieces.len();
            let Some(end) = self.matches(&COMMA, at).and_then(|at| self.matches(item, at)) else {
                self.pieces.truncate(mark);
                return Some(at);
            };
            at = end;
        }
    }

    fn memoized(&mut self, rule: usize, at: usize) -> Option<usize> {
        if !self.memo.contains_key(&(rule, at)) {
            let mark = self.pieces.len();
            let end = self.matches(&GRAMMAR.rules[rule].body, at);
            let start = self.kept.len();
            self.kept.extend(self.pieces.drain(mark..));
            self.memo.insert((rule, at), end.map(|end| (end, start..self.kept.len())));
        }
        let (end, pieces) = self.memo.get(&(rule, at))?.clone()?;
        self.pieces.push(Piece::Kept(pieces));
        Some(end)
    }

    /// Never matches, but notes a feature that lies over the place in question. Of several, the
    /// last to be tried is the nearest.
    fn try_lacking(&mut self, guard: usize, item: &'static Node, at: usize) -> Option<usize> {
        let (place, _) = self.sought.filter(|_| GRAMMAR.guards[guard].feature.is_some())?;
        if at <= place && self.matches(item, at).is_some_and(|end| place < end || place == at) {
            self.sought = Some((place, Some(guard)));
        }
        None
    }

    fn terminal(&mut self, node: &'static Node, at: usize) -> Option<usize> {
        let piece = match (node, self.lexemes.get(at)) {
            (Node::Class(Class::End), None) => return Some(at),
            (Node::Keyword(word), Some(it))
                if it.is_word() && it.text.eq_ignore_ascii_case(word) =>
            {
                Some(Piece::Lexeme(at))
            }
            (Node::Sign(sign), Some(it)) if it.is_sign(sign) => Some(Piece::Lexeme(at)),
            (Node::Class(class), Some(it)) => of_class(*class, it, at),
            _ => None,
        };
        let reached = at + usize::from(piece.is_some());
        if self.lookaheads == 0 && reached >= self.farthest {
            if reached > self.farthest {
                self.farthest = reached;
                self.expected.clear();
            }
            self.expected.extend(piece.is_none().then_some(node));
        }
        self.pieces.push(piece?);
        Some(at + 1)
    }
}

fn of_class(class: Class, lexeme: &Lexeme<'_>, at: usize) -> Option<Piece> {
    match (class, lexeme.kind) {
        (Class::Identifier | Class::Label, Kind::Word | Kind::QuotedName)
        | (Class::Label, Kind::Reserved)
        | (Class::Backticked, Kind::Backticked) => Some(Piece::Name(at)),
        (Class::TextAsName, Kind::Text) if lexeme.text.starts_with(['\'', '"']) => {
            Some(Piece::Name(at))
        }
        (Class::Introducer, Kind::Word) if lexeme.text.starts_with('_') => Some(Piece::Lexeme(at)),
        (Class::Parameter, Kind::Operator) if lexeme.text == "?" => Some(Piece::Inserted("?", at)),
        (Class::Word, Kind::Word | Kind::Reserved)
        | (Class::String, Kind::Text)
        | (Class::Number, Kind::Number)
        | (Class::Parameter, Kind::Parameter)
        | (Class::Operator, Kind::Operator)
        | (Class::Token, _) => Some(Piece::Lexeme(at)),
        _ => None,
    }
}
