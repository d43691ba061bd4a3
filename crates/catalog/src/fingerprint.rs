//! A backend's record of the schema version that a catalog was read from.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

/// Opaque outside the backend that read the catalog, which compares it with the live schema before
/// a query runs. The default is empty, as for a catalog that no backend read.
#[derive(Clone, Default)]
pub struct SchemaFingerprint(Option<Arc<dyn Payload>>);

trait Payload: Any + Send + Sync {
    fn equals(&self, other: &dyn Any) -> bool;
}

impl<T: Any + Send + Sync + Eq> Payload for T {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

impl SchemaFingerprint {
    pub fn new(payload: impl Any + Send + Sync + Eq) -> Self {
        Self(Some(Arc::new(payload)))
    }

    /// The payload that was passed to [`Self::new`], if its type is `T`.
    pub fn downcast_ref<T: Any>(&self) -> Option<&T> {
        (self.0.as_deref()? as &dyn Any).downcast_ref()
    }
}

impl PartialEq for SchemaFingerprint {
    fn eq(&self, other: &Self) -> bool {
        match (self.0.as_deref(), other.0.as_deref()) {
            (Some(left), Some(right)) => left.equals(right),
            (left, right) => left.is_none() && right.is_none(),
        }
    }
}

impl Eq for SchemaFingerprint {}

impl fmt::Debug for SchemaFingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SchemaFingerprint").finish_non_exhaustive()
    }
}
