//! Windows and their frames.

use sqlparser::ast::{
    self as syntax, NamedWindowExpr, WindowFrameBound, WindowFrameUnits, WindowType,
};
use sqlparser::tokenizer::Location;

use super::{Binder, Result, foreign};
use crate::ast::{Frame, FrameBound, Window};

impl<'a> Binder<'a> {
    /// `owner` is the place of the function's name.
    pub(super) fn over(&mut self, over: &'a WindowType, owner: Location) -> Result<Window> {
        match over {
            WindowType::WindowSpec(spec) => self.window(spec, owner),
            WindowType::NamedWindow(name) => {
                Ok(Window { base: Some(self.fold(name).into_owned()), ..Window::default() })
            }
        }
    }

    pub(super) fn named_windows(
        &mut self,
        written: &'a [syntax::NamedWindowDefinition],
    ) -> Result<Vec<(String, Window)>> {
        let bind = |syntax::NamedWindowDefinition(name, definition): &'a _| match definition {
            NamedWindowExpr::WindowSpec(spec) => {
                Ok((self.fold(name).into_owned(), self.window(spec, name.span.start)?))
            }
            NamedWindowExpr::NamedWindow(_) => Err(foreign("WINDOW")),
        };
        written.iter().map(bind).collect()
    }

    fn window(&mut self, spec: &'a syntax::WindowSpec, owner: Location) -> Result<Window> {
        let syntax::WindowSpec { window_name, partition_by, order_by, window_frame } = spec;
        Ok(Window {
            base: window_name.as_ref().map(|name| self.fold(name).into_owned()),
            partition_by: self.exprs(partition_by)?,
            order_by: self.order_keys(order_by)?,
            frame: window_frame.as_ref().map(|frame| self.frame(frame, owner)).transpose()?,
        })
    }

    fn frame(&mut self, frame: &'a syntax::WindowFrame, owner: Location) -> Result<Frame> {
        let syntax::WindowFrame { units, start_bound, end_bound } = frame;
        Ok(Frame {
            units: match units {
                WindowFrameUnits::Rows => "ROWS",
                WindowFrameUnits::Range => "RANGE",
                WindowFrameUnits::Groups => "GROUPS",
            },
            start: self.frame_bound(start_bound)?,
            end: end_bound.as_ref().map(|bound| self.frame_bound(bound)).transpose()?,
            exclusion: self.annotations.lifted.exclusions.get(&owner).copied(),
        })
    }

    fn frame_bound(&mut self, bound: &'a WindowFrameBound) -> Result<FrameBound> {
        let (offset, words) = match bound {
            WindowFrameBound::CurrentRow => (None, "CURRENT ROW"),
            WindowFrameBound::Preceding(None) => (None, "UNBOUNDED PRECEDING"),
            WindowFrameBound::Following(None) => (None, "UNBOUNDED FOLLOWING"),
            WindowFrameBound::Preceding(Some(offset)) => (Some(self.expr(offset)?), "PRECEDING"),
            WindowFrameBound::Following(Some(offset)) => (Some(self.expr(offset)?), "FOLLOWING"),
        };
        Ok(FrameBound { offset, words })
    }
}
