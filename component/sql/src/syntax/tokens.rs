//! Makes the parser's tokens of lexemes.

use super::lengths::{dollar_tag, radix};
use super::lexer::{Kind, Lexeme};
use crate::dialect::{LetterAfterNumber, Lexis};
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, Word};

/// A word becomes a keyword, where the parser has one of that spelling.
pub fn token(lexeme: &Lexeme<'_>, lexis: &Lexis) -> Token {
    let text = lexeme.text;
    match lexeme.kind {
        Kind::Word | Kind::Reserved => Token::make_word(text, None),
        Kind::QuotedName | Kind::Backticked => name(lexeme),
        Kind::Text => literal(text, lexis).unwrap_or_else(|| Token::Placeholder(text.to_owned())),
        Kind::Number => number(text, lexis),
        Kind::Parameter => Token::Placeholder(text.to_owned()),
        Kind::Operator => Token::CustomBinaryOperator(text.to_owned()),
        Kind::Sign | Kind::Unclosed | Kind::Undecoded => sign(text),
    }
}

/// The parser reserves other engines' words too. So what the grammar found to be a name is no
/// keyword, however it is spelled.
pub fn name(lexeme: &Lexeme<'_>) -> Token {
    let quote_style = lexeme.text.chars().next().filter(|_| !lexeme.is_word());
    let value = if quote_style.is_some() { unquote(lexeme.text) } else { lexeme.text.to_owned() };
    Token::Word(Word { value, quote_style, keyword: Keyword::NoKeyword })
}

/// A word or sign that the grammar puts in.
pub fn inserted(text: &str) -> Token {
    match text.as_bytes() {
        [b'"', ..] => Token::make_word(&unquote(text), Some('"')),
        [b'?'] => Token::Placeholder(text.to_owned()),
        [b'0'..=b'9'] => Token::Number(text.to_owned(), false),
        [b'A'..=b'Z', ..] => Token::make_keyword(text),
        _ => sign(text),
    }
}

fn unquote(text: &str) -> String {
    let (quote, inside) = (&text[..1], &text[1..text.len() - 1]);
    let end = if quote == "[" { "]" } else { quote };
    inside.replace(&end.repeat(2), end)
}

/// Nothing for a text with escapes or in several parts. Its value is then as unknown as that of a
/// parameter, which spares us each engine's ways to escape.
fn literal(text: &str, lexis: &Lexis) -> Option<Token> {
    if text.starts_with('$') {
        let tag = dollar_tag(text)?.len();
        return Some(Token::SingleQuotedString(text[tag..text.len() - tag].to_owned()));
    }
    let (prefix, quoted) = text.split_at(text.find(['\'', '"'])?);
    let prefix = prefix.to_ascii_uppercase();
    let has_escapes = (lexis.backslash_escapes || prefix == "E") && quoted.contains('\\');
    let is_in_parts =
        quoted.starts_with('\'') && quoted[1..quoted.len() - 1].replace("''", "").contains('\'');
    let token: fn(String) -> Token = match prefix.as_str() {
        _ if has_escapes || is_in_parts => return None,
        "" if quoted.starts_with('"') => Token::DoubleQuotedString,
        "" | "E" => Token::SingleQuotedString,
        "N" => Token::NationalStringLiteral,
        "X" => Token::HexStringLiteral,
        _ => return None,
    };
    Some(token(unquote(quoted)))
}

fn number(text: &str, lexis: &Lexis) -> Token {
    let digits = text.replace('_', "");
    let Some(radix) = radix(text) else { return Token::Number(digits, false) };
    match u128::from_str_radix(&digits[2..], radix) {
        // To MySQL it is a number or a text, as its place needs.
        Ok(value) if lexis.letter_after_number != LetterAfterNumber::Name => {
            Token::Number(value.to_string(), false)
        }
        _ => Token::Placeholder(text.to_owned()),
    }
}

fn sign(text: &str) -> Token {
    match text {
        "(" => Token::LParen,
        ")" => Token::RParen,
        "[" => Token::LBracket,
        "]" => Token::RBracket,
        "," => Token::Comma,
        "." => Token::Period,
        ":" => Token::Colon,
        "::" => Token::DoubleColon,
        ":=" => Token::Assignment,
        "=>" => Token::RArrow,
        "=" => Token::Eq,
        "<>" | "!=" => Token::Neq,
        "<" => Token::Lt,
        ">" => Token::Gt,
        "<=" => Token::LtEq,
        ">=" => Token::GtEq,
        "<=>" => Token::Spaceship,
        "+" => Token::Plus,
        "-" => Token::Minus,
        "*" => Token::Mul,
        "/" => Token::Div,
        "%" => Token::Mod,
        "^" => Token::Caret,
        "||" => Token::StringConcat,
        "&" => Token::Ampersand,
        "|" => Token::Pipe,
        "~" => Token::Tilde,
        "->" => Token::Arrow,
        "->>" => Token::LongArrow,
        other => Token::CustomBinaryOperator(other.to_owned()),
    }
}
