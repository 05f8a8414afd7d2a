//! Each distinct text once. Most names and types of columns repeat, and search lists each again.

use crate::block::Block;
use rkyv::rancor::{Fallible, Source, Strategy};
use rkyv::ser::{Positional, Writer};
use rkyv::string::{ArchivedString, StringResolver};
use rkyv::{Archive, Place, Serialize};
use std::collections::HashMap;
use std::num::NonZeroU32;
use std::ops::Index;
use std::rc::Rc;

/// Equal texts have equal ids.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct TextId(NonZeroU32);

#[derive(Default)]
pub(crate) struct Texts {
    all: Vec<Rc<str>>,
    ids: HashMap<Rc<str>, TextId>,
    /// Of those that have been written.
    positions: Vec<usize>,
}

/// A text that is in the block already. It is archived as a `String` is.
pub(crate) struct Text {
    text: Rc<str>,
    position: usize,
}

impl TextId {
    fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

impl Texts {
    pub(crate) fn add(&mut self, text: &str) -> TextId {
        if let Some(id) = self.ids.get(text) {
            return *id;
        }
        let (id, text) =
            (TextId(NonZeroU32::MIN.saturating_add(self.all.len() as u32)), Rc::from(text));
        self.all.push(Rc::clone(&text));
        self.ids.insert(text, id);
        id
    }

    pub(crate) fn add_optional(&mut self, text: Option<&String>) -> Option<TextId> {
        text.map(|text| self.add(text))
    }

    /// Numbers that sort as the texts do.
    pub(crate) fn ranks(&self) -> impl Fn(TextId) -> u32 + use<> {
        let mut sorted: Vec<usize> = (0..self.all.len()).collect();
        sorted.sort_unstable_by_key(|at| &self.all[*at]);
        let mut ranks = vec![0; sorted.len()];
        (0..).zip(sorted).for_each(|(rank, at)| ranks[at] = rank);
        move |id| ranks[id.index()]
    }

    /// Writes those that were added since the last call.
    pub(crate) fn write(&mut self, block: &mut Block) {
        let new = &self.all[self.positions.len()..];
        self.positions.extend(new.iter().map(|text| block.add_text(text)));
    }

    /// One that has been written.
    pub(crate) fn written(&self, id: TextId) -> Text {
        Text { text: Rc::clone(&self.all[id.index()]), position: self.positions[id.index()] }
    }
}

impl Index<TextId> for Texts {
    type Output = str;

    fn index(&self, id: TextId) -> &str {
        &self.all[id.index()]
    }
}

impl Archive for Text {
    type Archived = ArchivedString;
    type Resolver = StringResolver;

    fn resolve(&self, resolver: StringResolver, out: Place<ArchivedString>) {
        ArchivedString::resolve_from_str(&self.text, resolver, out);
    }
}

impl<S: Fallible<Error: Source> + ?Sized> Serialize<S> for Text {
    fn serialize(&self, _: &mut S) -> Result<StringResolver, S::Error> {
        let mut output = WrittenAt(self.position);
        ArchivedString::serialize_from_str(&self.text, Strategy::<_, S::Error>::wrap(&mut output))
    }
}

/// rkyv points only to a text that it has written itself, so it is let write one to nowhere.
struct WrittenAt(usize);

impl Positional for WrittenAt {
    fn pos(&self) -> usize {
        self.0
    }
}

impl<E> Writer<E> for WrittenAt {
    fn write(&mut self, _: &[u8]) -> Result<(), E> {
        Ok(())
    }
}
