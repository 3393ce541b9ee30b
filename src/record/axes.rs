//! Swapping and flipping axes.

use std::fmt;
use std::str::FromStr;

#[cfg(feature = "load")]
use glam::DVec3;

const NAMES: [&str; 3] = ["x", "y", "z"];

/// Where each new axis comes from. Parses from text such as `x,z,-y`: the new x is the old x, the
/// new y is the old z, and the new z is minus the old y.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axes([(usize, bool); 3]);

#[cfg(feature = "load")]
impl Axes {
    /// Whether it turns right hands into left ones.
    pub(crate) fn is_mirror(self) -> bool {
        let [x, y, z] = DVec3::AXES.map(|axis| self.apply(axis));
        x.cross(y).dot(z) < 0.0
    }

    pub(crate) fn apply(self, point: DVec3) -> DVec3 {
        self.0.map(|(from, flipped)| if flipped { -point[from] } else { point[from] }).into()
    }
}

impl Default for Axes {
    fn default() -> Self {
        Self([(0, false), (1, false), (2, false)])
    }
}

impl fmt::Display for Axes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y, z] = self.0.map(|(from, flipped)| (if flipped { "-" } else { "" }, NAMES[from]));
        write!(f, "{}{},{}{},{}{}", x.0, x.1, y.0, y.1, z.0, z.1)
    }
}

/// Text that does not name each of x, y and z once.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("'{0}' does not name each of x, y and z once, as 'x,z,-y' does")]
pub struct ParseAxesError(String);

impl FromStr for Axes {
    type Err = ParseAxesError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let axis = |word: &str| {
            let name = word.strip_prefix(['-', '+']).unwrap_or(word);
            let from = NAMES.iter().position(|known| known.eq_ignore_ascii_case(name))?;
            Some((from, word.starts_with('-')))
        };
        match text.split(',').map(|word| axis(word.trim())).collect::<Vec<_>>()[..] {
            [Some(x), Some(y), Some(z)] if x.0 != y.0 && y.0 != z.0 && z.0 != x.0 => {
                Ok(Self([x, y, z]))
            }
            _ => Err(ParseAxesError(text.to_owned())),
        }
    }
}
