//! Cuts a result that is over [`MAX_RESULT_BYTES`], and says in it what was cut.
//!
//! Long texts are shortened first, so that every row stays. If that is not enough, each list keeps
//! the same number of rows, so that one `offset` continues them all.

use crate::json::Members;
use crate::rows::MAX_RESULT_BYTES;
use crate::to_json;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// For the words on what was cut.
const NOTES_BYTES: usize = 2_000;
const MAX_KEYS_TOLD: usize = 5;
const MAX_KEY_BYTES: usize = 64;

/// A text keeps this much at least, which holds any name and a few sentences.
const MIN_TEXT_BYTES: usize = 300;

/// A result within the limit.
pub struct Fitted {
    pub text: String,
    /// How many rows each list kept, where some lost any.
    pub rows: Option<usize>,
}

/// Text that is not JSON loses its end.
pub fn fit_text(mut text: String) -> String {
    let bytes = text.len();
    if bytes > MAX_RESULT_BYTES {
        let end = text.floor_char_boundary(MAX_RESULT_BYTES - NOTES_BYTES);
        text.replace_range(end.., &format!("…\n\n[Cut after {end} of {bytes} bytes.]"));
    }
    text
}

/// JSON stays JSON, and gets `note` and the words on what was cut in its `notes`.
pub fn fit(text: String, note: Option<String>) -> Fitted {
    let json = serde_json::from_str(&text).ok().map(Json::read);
    json.and_then(|json| fit_json(json, note))
        .unwrap_or_else(|| Fitted { text: fit_text(text.clone()), rows: None })
}

fn fit_json(json: Json<'_>, note: Option<String>) -> Option<Fitted> {
    let mut result = match json {
        Json::Object(_) => json,
        _ => Json::Object(vec![("result".into(), json)]),
    };
    // Writing stops where the room ends, so a try costs the same however large the result is.
    let mut room = vec![0; MAX_RESULT_BYTES - NOTES_BYTES];
    let mut fits = |caps| serde_json::to_writer(&mut room[..], &Capped(&result, caps)).is_ok();
    let by_text = |text_bytes| Caps { text_bytes, rows: usize::MAX };
    let by_rows = |rows| Caps { text_bytes: MIN_TEXT_BYTES, rows };
    let caps = match largest(MIN_TEXT_BYTES..=MAX_RESULT_BYTES, |it| fits(by_text(it))) {
        Some(text_bytes) => by_text(text_bytes),
        None => by_rows(largest(1..=MAX_RESULT_BYTES, |it| fits(by_rows(it)))?),
    };

    let mut cuts = Cuts::default();
    result.cut("", caps, &mut cuts);
    let notes =
        note.into_iter().chain(cuts.notes(caps)).map(|note| Json::Text(to_json(&note).into()));
    let Json::Object(members) = &mut result else { return None };
    match members.iter_mut().find(|(key, _)| key == "notes") {
        Some((_, Json::List(known))) => known.extend(notes),
        Some(_) => return None,
        None => members.push(("notes".into(), Json::List(notes.collect()))),
    }
    let rows = (!cuts.lists.is_empty()).then_some(caps.rows);
    for (_, flag) in members.iter_mut().filter(|(key, _)| key == "truncated" && rows.is_some()) {
        *flag = Json::Other(RawValue::TRUE);
    }
    Some(Fitted { text: to_json(&Capped(&result, by_text(usize::MAX))), rows })
}

/// The largest number that fits, where all below it fit too.
fn largest(range: RangeInclusive<usize>, mut fits: impl FnMut(usize) -> bool) -> Option<usize> {
    let (mut low, mut high) = range.into_inner();
    fits(low).then(|| {
        while low < high {
            let middle = (low + high).div_ceil(2);
            (low, high) = if fits(middle) { (middle, high) } else { (low, middle - 1) };
        }
        low
    })
}

/// Unlike `serde_json::Value`, it keeps the order of keys and copies no text.
enum Json<'a> {
    /// With its quotes and escapes.
    Text(Cow<'a, str>),
    List(Vec<Self>),
    Object(Vec<(Cow<'a, str>, Self)>),
    Other(&'a RawValue),
}

#[derive(Clone, Copy)]
struct Caps {
    text_bytes: usize,
    rows: usize,
}

/// By key: how many texts were shortened, and how many rows the longest list had.
#[derive(Default)]
struct Cuts {
    texts: BTreeMap<String, usize>,
    lists: BTreeMap<String, usize>,
}

impl<'a> Json<'a> {
    fn read(raw: &'a RawValue) -> Self {
        let read = match raw.get().as_bytes().first() {
            Some(b'"') => Some(Self::Text(raw.get().into())),
            Some(b'[') => serde_json::from_str::<Vec<&RawValue>>(raw.get())
                .ok()
                .map(|rows| Self::List(rows.into_iter().map(Self::read).collect())),
            Some(b'{') => Members::of(Some(raw)).ok().map(|Members(members)| {
                Self::Object(members.into_iter().map(|(key, it)| (key, Self::read(it))).collect())
            }),
            _ => None,
        };
        read.unwrap_or(Self::Other(raw))
    }

    fn cut(&mut self, key: &str, caps: Caps, cuts: &mut Cuts) {
        let told = || key[..key.floor_char_boundary(MAX_KEY_BYTES)].to_owned();
        match self {
            Self::Text(quoted) if quoted.len() > caps.text_bytes => {
                *quoted = to_json(&start_of(quoted, caps.text_bytes)).into();
                *cuts.texts.entry(told()).or_default() += 1;
            }
            Self::List(rows) => {
                if rows.len() > caps.rows {
                    let longest = cuts.lists.entry(told()).or_default();
                    *longest = rows.len().max(*longest);
                    rows.truncate(caps.rows);
                }
                rows.iter_mut().for_each(|row| row.cut(key, caps, cuts));
            }
            Self::Object(members) => {
                members.iter_mut().for_each(|(key, it)| it.cut(key, caps, cuts))
            }
            Self::Text(_) | Self::Other(_) => {}
        }
    }
}

/// What the first `bytes` of a JSON string say, and `…`. A cut inside an escape moves before it.
fn start_of(quoted: &str, bytes: usize) -> String {
    let read = |end| serde_json::from_str(&format!("{}…\"", quoted.get(..end)?)).ok();
    (1..bytes).rev().find_map(read).unwrap_or_default()
}

impl Cuts {
    fn notes(&self, caps: Caps) -> impl Iterator<Item = String> {
        let why = format!("To keep the result under {MAX_RESULT_BYTES} bytes");
        let told = |cuts: &BTreeMap<String, usize>, unit| {
            let keys = cuts.iter().take(MAX_KEYS_TOLD);
            let keys: Vec<_> = keys.map(|(key, count)| format!("{key} ({count} {unit})")).collect();
            (!keys.is_empty()).then(|| keys.join(", "))
        };
        let texts = told(&self.texts, "of them").map(|keys| {
            format!("{why}, texts over {} bytes are cut, and end in …: {keys}.", caps.text_bytes)
        });
        let lists = told(&self.lists, "rows in all").map(|keys| {
            format!("{why}, lists are cut after row {}: {keys}. Ask for less.", caps.rows)
        });
        texts.into_iter().chain(lists)
    }
}

/// A value as [`Json::cut`] would leave it.
struct Capped<'a>(&'a Json<'a>, Caps);

impl Serialize for Capped<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(json, caps) = *self;
        match json {
            Json::Text(quoted) if quoted.len() > caps.text_bytes => {
                serializer.serialize_str(&start_of(quoted, caps.text_bytes))
            }
            Json::Text(quoted) => serde_json::from_str::<&RawValue>(quoted)
                .unwrap_or(RawValue::NULL)
                .serialize(serializer),
            Json::List(rows) => {
                serializer.collect_seq(rows.iter().take(caps.rows).map(|row| Capped(row, caps)))
            }
            Json::Object(members) => {
                serializer.collect_map(members.iter().map(|(key, it)| (key, Capped(it, caps))))
            }
            Json::Other(raw) => raw.serialize(serializer),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};

    fn fitted(text: String) -> (Value, Option<usize>) {
        let Fitted { text, rows } = fit(text, None);
        assert!((MAX_RESULT_BYTES / 2..=MAX_RESULT_BYTES).contains(&text.len()), "{}", text.len());
        (serde_json::from_str(&text).unwrap(), rows)
    }

    #[test]
    fn long_texts_of_any_letters_are_shortened_and_every_row_stays() {
        for letters in ["a", "ş", "\"\\", "\u{1}", "𝄞\n"] {
            let row = json!({"name": "short", "about": letters.repeat(20_000)});
            let result = json!({"rows": vec![row; 50], "truncated": false, "notes": ["ours"]});
            let (result, rows) = fitted(result.to_string());
            assert_eq!((result["rows"][49]["name"].as_str(), rows), (Some("short"), None));
            let about = result["rows"][0]["about"].as_str().unwrap().strip_suffix('…').unwrap();
            assert!(!about.is_empty() && letters.repeat(20_000).starts_with(about));
            assert_eq!(
                (&result["truncated"], &result["notes"][0]),
                (&json!(false), &json!("ours"))
            );
            assert!(result["notes"][1].as_str().unwrap().contains("about (50 of them)"));
        }
    }

    #[test]
    fn long_lists_keep_the_same_number_of_rows_and_keys_keep_their_order() {
        let list = |rows: usize| to_json(&vec!["a row"; rows]);
        let text =
            format!(r#"{{"z":{},"a":{},"few":[1],"truncated":false}}"#, list(30_000), list(20_000));
        assert!(fit(text.clone(), None).text.starts_with(r#"{"z":["#));
        let (result, rows) = fitted(text);
        let lengths = ["z", "a", "few"].map(|key| result[key].as_array().map(Vec::len));
        assert_eq!((lengths, &result["truncated"]), ([rows, rows, Some(1)], &json!(true)));
        assert!(result["notes"][0].as_str().unwrap().contains("z (30000 rows in all)"));
    }

    #[test]
    fn a_bare_list_gets_an_object_for_its_note_and_other_text_a_last_line() {
        let (result, rows) = fitted(to_json(&vec![12_345; 50_000]));
        assert_eq!(result["result"].as_array().map(Vec::len), rows);
        let text = fit("ş".repeat(100_000), None).text;
        assert!(text.len() <= MAX_RESULT_BYTES && text.ends_with("of 200000 bytes.]"));
    }
}
