//! Writes a block of bytes piece by piece, so that each piece can be freed once it is written.

use crate::{Frozen, TooLarge};
use rkyv::api::high::HighSerializer;
use rkyv::rancor::{BoxedError, Fallible, Strategy};
use rkyv::ser::Serializer;
use rkyv::ser::allocator::{Arena, ArenaHandle};
use rkyv::vec::{ArchivedVec, VecResolver};
use rkyv::{Archive, Place, Portable, Serialize};
use std::marker::PhantomData;

type Output<'a> = Strategy<Serializer<&'a mut Vec<u8>, ArenaHandle<'a>, ()>, BoxedError>;

pub(crate) struct Block {
    bytes: Vec<u8>,
    scratch: Arena,
}

/// A list that is in the block already. It is archived as a `Vec` is.
pub(crate) struct List<T> {
    position: usize,
    length: usize,
    items: PhantomData<T>,
}

impl Block {
    /// Growing copies the block, and room that is never written to costs no memory.
    pub(crate) fn with_capacity(bytes: usize) -> Self {
        Self { bytes: Vec::with_capacity(bytes), scratch: Arena::new() }
    }

    /// Gives its position.
    pub(crate) fn add_text(&mut self, text: &str) -> usize {
        self.bytes.extend_from_slice(text.as_bytes());
        self.bytes.len() - text.len()
    }

    pub(crate) fn add_slice<T>(&mut self, items: &[T]) -> Result<List<T::Archived>, TooLarge>
    where
        T: Archive + for<'a> Serialize<Output<'a>>,
    {
        let mut output = Serializer::new(&mut self.bytes, self.scratch.acquire(), ());
        ArchivedVec::serialize_from_slice(items, Strategy::<_, BoxedError>::wrap(&mut output))
            .map_err(|_| TooLarge)?;
        Ok(self.last(items.len()))
    }

    /// Holds one item at a time. All that they point to must be in the block already.
    pub(crate) fn add_each<T>(
        &mut self,
        mut items: impl ExactSizeIterator<Item = T>,
    ) -> Result<List<T::Archived>, TooLarge>
    where
        T: Archive + for<'a> Serialize<Output<'a>>,
    {
        let length = items.len();
        let mut output = Serializer::new(&mut self.bytes, self.scratch.acquire(), ());
        let output = Strategy::<_, BoxedError>::wrap(&mut output);
        ArchivedVec::serialize_from_unknown_length_iter(&mut items, output)
            .map_err(|_| TooLarge)?;
        Ok(self.last(length))
    }

    /// A list's items are written after all that they point to.
    fn last<T>(&self, length: usize) -> List<T> {
        List { position: self.bytes.len() - length * size_of::<T>(), length, items: PhantomData }
    }

    pub(crate) fn finish<T>(self, root: &T) -> Result<Frozen<T>, TooLarge>
    where
        T: for<'a> Serialize<HighSerializer<Vec<u8>, ArenaHandle<'a>, BoxedError>>,
    {
        Frozen::after(self.bytes, root)
    }
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

impl<T: Portable> Archive for List<T> {
    type Archived = ArchivedVec<T>;
    type Resolver = ();

    fn resolve(&self, (): (), out: Place<ArchivedVec<T>>) {
        ArchivedVec::resolve_from_len(self.length, VecResolver::from_pos(self.position), out);
    }
}

impl<T: Portable, S: Fallible + ?Sized> Serialize<S> for List<T> {
    fn serialize(&self, _: &mut S) -> Result<(), S::Error> {
        Ok(())
    }
}
