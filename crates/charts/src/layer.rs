//! The things that a panel can show.

use std::collections::BTreeMap;
use std::fmt;

use crate::histogram::Histogram;
use crate::style::{Color, Dash, Shape, Style};

/// One box of a box plot.
#[derive(Debug, Clone, PartialEq)]
pub struct BoxPlot {
    /// The middle of the box on the horizontal axis.
    pub x: f64,
    /// The lower quartile, the median and the upper quartile.
    pub quartiles: [f64; 3],
    /// The ends of the lower and the upper whisker.
    pub whiskers: [f64; 2],
    /// The values beyond the whiskers.
    pub outliers: Vec<f64>,
}

/// Signed values on a grid: orange below zero, white at zero and purple above.
#[derive(Debug, Clone, PartialEq)]
pub struct HeatMap {
    /// The ends of the cells along the horizontal axis.
    pub x_edges: Vec<f64>,
    /// The ends of the cells along the vertical axis.
    pub y_edges: Vec<f64>,
    /// One list for each row of cells, from the bottom. A cell without a value is grey.
    pub values: Vec<Vec<Option<f64>>>,
    /// The label of the colour bar.
    pub label: String,
}

impl HeatMap {
    pub(crate) fn finite_values(&self) -> impl Iterator<Item = f64> {
        self.values.iter().flatten().flatten().copied().filter(|value| value.is_finite())
    }

    /// The magnitude that gets the strongest colour.
    pub(crate) fn reach(&self) -> f64 {
        self.finite_values().map(f64::abs).fold(f64::MIN_POSITIVE, f64::max)
    }
}

#[derive(Debug)]
pub(crate) enum Geometry {
    Line(Vec<(f64, f64)>),
    Points(Vec<(f64, f64)>),
    ErrorBars(Vec<(f64, f64, f64)>),
    Band(Vec<(f64, f64, f64)>),
    /// Left end, right end and signed height.
    Bars(Vec<(f64, f64, f64)>),
    Boxes(Vec<BoxPlot>, f64),
    Heat(HeatMap),
    Horizontal(f64),
    Vertical(f64),
    Diagonal,
}

impl Geometry {
    /// Points that the axes have to cover. A NaN coordinate asks nothing of its axis.
    pub(crate) fn corners(&self) -> Box<dyn Iterator<Item = (f64, f64)> + '_> {
        match self {
            Self::Line(points) | Self::Points(points) => Box::new(points.iter().copied()),
            Self::ErrorBars(spans) | Self::Band(spans) => {
                Box::new(spans.iter().flat_map(|&(x, low, high)| [(x, low), (x, high)]))
            }
            Self::Bars(bars) => {
                Box::new(bars.iter().flat_map(|&(left, right, top)| [(left, 0.0), (right, top)]))
            }
            Self::Boxes(boxes, width) => Box::new(boxes.iter().flat_map(move |plot| {
                let values = plot.whiskers.iter().chain(&plot.quartiles).chain(&plot.outliers);
                values.flat_map(move |&y| [(plot.x - width / 2.0, y), (plot.x + width / 2.0, y)])
            })),
            Self::Heat(map) => {
                let columns = map.x_edges.iter().map(|&x| (x, f64::NAN));
                Box::new(columns.chain(map.y_edges.iter().map(|&y| (f64::NAN, y))))
            }
            Self::Horizontal(y) => Box::new([(f64::NAN, *y)].into_iter()),
            Self::Vertical(x) => Box::new([(*x, f64::NAN)].into_iter()),
            Self::Diagonal => Box::new([].into_iter()),
        }
    }
}

/// One series of a panel, in one style. Later layers lie on top of earlier ones.
pub struct Layer<'a> {
    pub(crate) geometry: Geometry,
    pub(crate) style: Style,
    pub(crate) name: Option<String>,
    pub(crate) titles: Option<Box<dyn Fn(usize) -> String + 'a>>,
    /// For each labelled point, its place in the caller's order and its text.
    pub(crate) labels: BTreeMap<usize, (usize, String)>,
    pub(crate) keep_all: bool,
}

impl fmt::Debug for Layer<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut layer = formatter.debug_struct("Layer");
        layer.field("name", &self.name).field("geometry", &self.geometry).finish_non_exhaustive()
    }
}

impl<'a> Layer<'a> {
    fn new(geometry: Geometry) -> Self {
        let (style, labels) = (Style::default(), BTreeMap::new());
        Self { geometry, style, name: None, titles: None, labels, keep_all: false }
    }

    fn reference(geometry: Geometry) -> Self {
        Self::new(geometry).color(Color::Grey).dash(Dash::Dashed).thin()
    }

    /// A line through `(x, y)` points. Of a run within one pixel column, the outline is drawn.
    pub fn line(points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(Geometry::Line(points.into_iter().collect()))
    }

    /// A staircase that keeps each `y` until the next `x`.
    pub fn steps(points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let mut level = None;
        Self::line(
            points.into_iter().flat_map(|(x, y)| [(x, level.replace(y).unwrap_or(y)), (x, y)]),
        )
    }

    /// A symbol at each `(x, y)` point.
    ///
    /// Beyond 3,000 points, one is drawn in each small cell of the panel, so that crowds are
    /// thinned and lone points stay. So do [labelled](Self::labels) points.
    pub fn points(points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(Geometry::Points(points.into_iter().collect()))
    }

    /// A vertical bar for each `(x, low, high)`.
    pub fn error_bars(spans: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        Self::new(Geometry::ErrorBars(spans.into_iter().collect())).thin()
    }

    /// A translucent band through `(x, low, high)`, in order of `x`.
    pub fn band(spans: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        Self::new(Geometry::Band(spans.into_iter().collect()))
    }

    /// A bar from zero for each `(left, right, height)`.
    pub fn bars(bars: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        Self::new(Geometry::Bars(bars.into_iter().collect()))
    }

    pub(crate) fn histogram(histogram: &Histogram, direction: f64) -> Self {
        Self::bars(histogram.bins().map(|(left, right, n)| (left, right, direction * n as f64)))
    }

    /// Box plots, each `width` wide in the units of the horizontal axis.
    pub fn boxes(boxes: impl IntoIterator<Item = BoxPlot>, width: f64) -> Self {
        Self::new(Geometry::Boxes(boxes.into_iter().collect(), width)).thin()
    }

    /// A heat map. The first one of a panel gets a colour bar.
    pub fn heat_map(map: HeatMap) -> Self {
        Self::new(Geometry::Heat(map))
    }

    /// A reference line at the height `y`.
    pub fn horizontal(y: f64) -> Self {
        Self::reference(Geometry::Horizontal(y))
    }

    /// A reference line at `x`.
    pub fn vertical(x: f64) -> Self {
        Self::reference(Geometry::Vertical(x))
    }

    /// The reference line y = x.
    pub fn diagonal() -> Self {
        Self::reference(Geometry::Diagonal)
    }

    /// Lists the layer in the legend. Layers with the same name share one entry.
    #[must_use]
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Sets the colour.
    #[must_use]
    pub fn color(mut self, color: Color) -> Self {
        self.style.color = color;
        self
    }

    /// Sets the pattern of lines.
    #[must_use]
    pub fn dash(mut self, dash: Dash) -> Self {
        self.style.dash = dash;
        self
    }

    /// Sets the symbol of points.
    #[must_use]
    pub fn shape(mut self, shape: Shape) -> Self {
        self.style.shape = shape;
        self
    }

    /// Draws lines at about half the usual width.
    #[must_use]
    pub fn thin(mut self) -> Self {
        self.style.thin = true;
        self
    }

    /// Gives points a text to show on hovering. `title` gets the index of each point that is drawn.
    #[must_use]
    pub fn titles(mut self, title: impl Fn(usize) -> String + 'a) -> Self {
        self.titles = Some(Box::new(title));
        self
    }

    /// Writes a text beside the points with these indices, the most important first.
    ///
    /// Labels never overlap: one that finds no room is left out, and a long one is cut.
    #[must_use]
    pub fn labels(mut self, labels: impl IntoIterator<Item = (usize, impl Into<String>)>) -> Self {
        let ranked = labels.into_iter().enumerate();
        self.labels = ranked.map(|(rank, (index, text))| (index, (rank, text.into()))).collect();
        self
    }

    /// Draws every point, however many there are. Each takes about 60 bytes and its title.
    #[must_use]
    pub fn keep_all(mut self) -> Self {
        self.keep_all = true;
        self
    }
}
