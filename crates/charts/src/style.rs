//! Colours, dashes and point shapes.

/// The palette of Okabe and Ito, whose colours stay apart under colour blindness, and two greys.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Color {
    #[default]
    Blue,
    Orange,
    Green,
    Vermilion,
    Purple,
    Sky,
    Grey,
    Black,
}

impl Color {
    pub(crate) fn hex(self) -> &'static str {
        match self {
            Self::Blue => "#0072b2",
            Self::Orange => "#e69f00",
            Self::Green => "#009e73",
            Self::Vermilion => "#d55e00",
            Self::Purple => "#cc79a7",
            Self::Sky => "#56b4e9",
            Self::Grey => "#858585",
            Self::Black => "#222222",
        }
    }
}

/// The pattern of a line.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Dash {
    #[default]
    Solid,
    Dashed,
    Dotted,
    DashDot,
}

impl Dash {
    pub(crate) fn pattern(self) -> Option<&'static str> {
        match self {
            Self::Solid => None,
            Self::Dashed => Some("7 4"),
            Self::Dotted => Some("2 3"),
            Self::DashDot => Some("8 3 2 3"),
        }
    }
}

/// The symbol of a point.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Shape {
    #[default]
    Circle,
    Ring,
    Square,
    Diamond,
    Triangle,
    Cross,
    Plus,
}

impl Shape {
    /// Path commands that draw the symbol around the current point.
    pub(crate) fn outline(self) -> &'static str {
        match self {
            Self::Circle => "m-2 0a2 2 0 1 0 4 0a2 2 0 1 0-4 0",
            Self::Ring => "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
            Self::Square => "m-3-3h6v6h-6z",
            Self::Diamond => "m0-4 4 4-4 4-4-4z",
            Self::Triangle => "m0-4 4 7h-8z",
            Self::Cross => "m-3-3 6 6m0-6-6 6",
            Self::Plus => "m-4 0h8m-4-4v8",
        }
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Style {
    pub(crate) color: Color,
    pub(crate) dash: Dash,
    pub(crate) shape: Shape,
    pub(crate) thin: bool,
}

impl Style {
    pub(crate) fn line_width(self) -> f64 {
        if self.thin { 1.1 } else { 2.0 }
    }
}

/// A colour from orange (-1) through white (0) to purple (1), also safe under colour blindness.
pub(crate) fn diverging(position: f64) -> String {
    format!("#{:x}", colorous::PURPLE_ORANGE.eval_continuous(0.5 - 0.45 * position))
}
