//! A value turned into one block of bytes that is read without parsing.

use rkyv::api::high::{HighSerializer, to_bytes_in};
use rkyv::rancor::BoxedError;
use rkyv::ser::allocator::ArenaHandle;
use rkyv::{Archive, Serialize};
use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::panic::AssertUnwindSafe;

/// Offsets inside the block are signed and 32 bits wide.
const MAX_BYTES: usize = i32::MAX as usize;

/// The bytes of a `T`. It dereferences to the archived `T`.
pub struct Frozen<T> {
    bytes: Bytes,
    content: PhantomData<fn() -> T>,
}

enum Bytes {
    Own(Box<[u8]>),
    Stored(AssertUnwindSafe<Box<dyn Storage>>),
}

/// Something else that holds the bytes of a [`Frozen`], such as a mapped file.
pub trait Storage: AsRef<[u8]> + Any + Send + Sync {}

/// A value does not fit in 2 GiB.
#[derive(Debug)]
pub struct TooLarge;

impl fmt::Display for TooLarge {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("the catalog takes more than 2 GiB; load fewer schemas")
    }
}

impl std::error::Error for TooLarge {}

impl<T: Archive> Frozen<T> {
    /// Freezes a value. Equal values give equal bytes.
    pub fn new(value: &T) -> Result<Self, TooLarge>
    where
        T: for<'a> Serialize<HighSerializer<Vec<u8>, ArenaHandle<'a>, BoxedError>>,
    {
        Self::after(Vec::new(), value)
    }

    /// Freezes a value whose first parts are in `bytes` already.
    pub(crate) fn after(bytes: Vec<u8>, value: &T) -> Result<Self, TooLarge>
    where
        T: for<'a> Serialize<HighSerializer<Vec<u8>, ArenaHandle<'a>, BoxedError>>,
    {
        let bytes = to_bytes_in::<_, BoxedError>(value, bytes).map_err(|_| TooLarge)?;
        if bytes.len() > MAX_BYTES {
            return Err(TooLarge);
        }
        Ok(Self { bytes: Bytes::Own(bytes.into_boxed_slice()), content: PhantomData })
    }

    /// The block, to be stored and later given to [`Frozen::read`].
    pub fn bytes(&self) -> &[u8] {
        match &self.bytes {
            Bytes::Own(bytes) => bytes,
            Bytes::Stored(storage) => (*storage.0).as_ref(),
        }
    }

    /// Reads a block in place, in constant time.
    ///
    /// # Safety
    ///
    /// `bytes` must be what [`Frozen::bytes`] gave for this `T`, in this version of the crate.
    #[allow(unsafe_code, reason = "validating would cost a pass over the block on every request")]
    pub unsafe fn read(bytes: &[u8]) -> &T::Archived {
        // SAFETY: the caller vouches for the content, and the unaligned format needs no alignment.
        unsafe { rkyv::access_unchecked::<T::Archived>(bytes) }
    }
}

impl<T> Frozen<T> {
    /// The block, to be put in a [`Storage`].
    pub fn into_bytes(self) -> Box<[u8]> {
        match self.bytes {
            Bytes::Own(bytes) => bytes,
            Bytes::Stored(storage) => (*storage.0).as_ref().into(),
        }
    }

    /// Reads a block in place for as long as it lives.
    ///
    /// # Safety
    ///
    /// As for [`Frozen::read`], and `storage` must always give the same bytes.
    #[allow(unsafe_code, reason = "see `read`")]
    pub unsafe fn in_storage(storage: impl Storage) -> Self {
        Self { bytes: Bytes::Stored(AssertUnwindSafe(Box::new(storage))), content: PhantomData }
    }

    /// What [`Frozen::in_storage`] was given, if that was an `S`.
    pub fn storage<S: Storage>(&self) -> Option<&S> {
        let Bytes::Stored(storage) = &self.bytes else { return None };
        (&*storage.0 as &dyn Any).downcast_ref()
    }
}

impl<T: Archive> Deref for Frozen<T> {
    type Target = T::Archived;

    #[allow(unsafe_code, reason = "see `read`")]
    fn deref(&self) -> &T::Archived {
        // SAFETY: `new` made these bytes from a `T`, and nothing changes them.
        unsafe { Self::read(self.bytes()) }
    }
}
