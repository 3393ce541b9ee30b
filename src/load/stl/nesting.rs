//! Which solid of a text the facets are in.

use super::Solids;
use crate::load::NameEncoding;

#[derive(Default)]
pub(super) struct Nesting {
    encoding: NameEncoding,
    is_open: bool,
    /// Of the last solid.
    name: Vec<u8>,
    /// What followed `solid` on the line of the last `endsolid`. That word may be part of a name,
    /// so only facets after it show that it opened a solid.
    next: Option<Vec<u8>>,
    /// Whether the closed solid's whole name stood before that word, which leaves no doubt.
    is_next_sure: bool,
    has_warned: bool,
}

impl Nesting {
    pub(super) fn new(encoding: NameEncoding) -> Self {
        Self { encoding, ..Self::default() }
    }

    pub(super) fn open(&mut self, name: Vec<u8>, solids: &mut Solids) {
        if !self.has_warned
            && let Some(warning) = self.encoding.warning([&name[..]])
        {
            self.has_warned = true;
            solids.warnings.push(warning);
        }
        solids.begin((!name.is_empty()).then(|| self.encoding.decode(&name).into()));
        (self.is_open, self.name, self.next, self.is_next_sure) = (true, name, None, false);
    }

    /// `line` is what follows `endsolid`.
    pub(super) fn close(&mut self, line: &[u8]) {
        let line = line.trim_ascii();
        let after_name = line.strip_prefix(&self.name[..]).filter(|_| !self.name.is_empty());
        let rest = after_name.unwrap_or(line).trim_ascii_start();
        let at = memchr::memmem::find(&rest.to_ascii_lowercase(), b"solid");
        self.next = at.map(|at| rest[at + "solid".len()..].trim_ascii().to_vec());
        (self.is_open, self.is_next_sure) = (false, after_name.is_some() && at == Some(0));
    }

    /// Whether the line of the last `endsolid` opened another solid.
    pub(super) fn is_reopened(&self) -> bool {
        self.is_next_sure
    }

    /// Call before each vertex, so that none is outside a solid.
    #[inline(always)]
    pub(super) fn enter(&mut self, solids: &mut Solids) {
        if !self.is_open {
            let name = self.next.take().unwrap_or_default();
            self.open(name, solids);
        }
    }
}
