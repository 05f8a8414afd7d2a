//! Bounds the depth of a syntax tree before it is built.
//!
//! The parser limits its own recursion, but it builds `a AND b AND …` in a loop, into a tree as
//! deep as the chain is long. Dropping or cloning that tree recurses, and would overflow the stack.

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, TokenWithSpan};

/// In operators of one chain. SQLite's own limit is the same.
const MAX_DEPTH: usize = 1_000;

/// These take far more stack than an operator does.
const BRACKET_COST: usize = 16;
const JOIN_COST: usize = 10;
const SET_OPERATOR_COST: usize = 2;

/// Each word that can follow an operand, and make a longer one of it.
const OPERATORS: &[Keyword] = {
    use Keyword::*;
    &[
        AND, AT, BETWEEN, COLLATE, DIV, GLOB, ILIKE, IN, IS, LIKE, MATCH, MEMBER, NOT, NOTNULL,
        OPERATOR, OR, OVERLAPS, REGEXP, RLIKE, SIMILAR, XOR,
    ]
};

/// What lies between a pair of brackets.
#[derive(Default)]
struct Level {
    /// Operators since the last comma.
    chain: usize,
    longest_chain: usize,
    /// Joins and set operators, whose chains go on past a comma.
    joins: usize,
    deepest_inner: usize,
}

impl Level {
    fn depth(&self) -> usize {
        self.chain.max(self.longest_chain) + self.joins + self.deepest_inner
    }
}

pub fn is_too_deep(tokens: &[TokenWithSpan]) -> bool {
    let (mut level, mut around) = (Level::default(), Vec::new());
    // What the open levels have come to so far, since the parser is inside all of them at once.
    let mut outside = 0;
    for TokenWithSpan { token, .. } in tokens {
        match token {
            Token::LParen | Token::LBracket | Token::LBrace => {
                // `INT[][]…` is a chain of its own.
                level.chain += usize::from(*token == Token::LBracket);
                outside += level.joins + BRACKET_COST;
                around.push(std::mem::take(&mut level));
            }
            Token::RParen | Token::RBracket | Token::RBrace => {
                let inner = level.depth() + BRACKET_COST;
                let Some(outer) = around.pop() else { continue };
                level = outer;
                outside -= level.joins + BRACKET_COST;
                level.deepest_inner = level.deepest_inner.max(inner);
            }
            Token::Comma => {
                level.longest_chain = level.longest_chain.max(std::mem::take(&mut level.chain));
            }
            Token::Word(word) => match word.keyword {
                Keyword::JOIN | Keyword::STRAIGHT_JOIN => level.joins += JOIN_COST,
                Keyword::UNION | Keyword::EXCEPT | Keyword::INTERSECT => {
                    level.joins += SET_OPERATOR_COST;
                }
                keyword => level.chain += usize::from(OPERATORS.contains(&keyword)),
            },
            Token::Period | Token::Number(..) | Token::SingleQuotedString(_) => {}
            _ => level.chain += 1,
        }
        if outside + level.depth() > MAX_DEPTH {
            return true;
        }
    }
    false
}
