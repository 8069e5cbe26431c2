//! Figures are read back with an XML parser.

use charts::maud::html;
use charts::{Axis, BoxPlot, Cell, Figure, HeatMap, Histogram, Layer, Panel, Table};
use proptest::prelude::*;
use roxmltree::Document;

fn svg(layer: Layer<'_>) -> String {
    let panel = Panel::new(Axis::linear("x"), Axis::linear("y")).layer(layer);
    Figure::new("Test").panel(panel).to_svg()
}

fn texts(svg: &str, tag: &str) -> Vec<String> {
    let document = Document::parse(svg).expect("well-formed XML");
    let elements = document.descendants().filter(|node| node.has_tag_name(tag));
    elements.map(|node| node.text().unwrap_or_default().to_owned()).collect()
}

#[test]
fn text_stays_text() {
    let name = "$a$ <b> & \u{7}";
    let layer = Layer::points([(0.0, 0.0)]).name(name).labels([(0, name)]);
    let svg = svg(layer.titles(|_| name.to_owned()));
    let shown = r"$a$ <b> & \u{7}";
    assert_eq!(texts(&svg, "text").iter().filter(|text| *text == shown).count(), 2);
    assert_eq!(texts(&svg, "title"), [shown]);
}

#[test]
fn long_text_is_cut() {
    let name = "long ".repeat(10_000);
    let layer = Layer::points([(0.0, 0.0)]).name(&name).labels([(0, &name)]);
    let svg = svg(layer.titles(|_| name.clone()));
    assert!(svg.len() < 5000);
    assert_eq!(svg.matches('…').count(), 3);
}

#[test]
fn thinning_keeps_labelled_and_lone_points() {
    let crowd = (0..200_000).map(f64::from).map(|i| (i.sin(), (0.37 * i).cos()));
    let layer = Layer::points(crowd.chain([(3.0, 3.0)])).labels([(150_000, "marked")]);
    let titles = texts(&svg(layer.titles(|index| index.to_string())), "title");
    assert!((500..=3001).contains(&titles.len()), "{} points", titles.len());
    assert!(titles.contains(&"150000".to_owned()) && titles.contains(&"200000".to_owned()));
}

#[test]
fn a_layer_can_keep_all_its_points() {
    let layer = Layer::points(vec![(1.0, 1.0); 4000]).titles(|index| index.to_string());
    assert_eq!(texts(&svg(layer.keep_all()), "title").len(), 4000);
}

#[test]
fn a_long_line_stays_small() {
    assert!(svg(Layer::line((0..200_000).map(f64::from).map(|x| (x, x.sin())))).len() < 30_000);
}

#[test]
fn labels_of_coinciding_points_do_not_overlap() {
    let svg = svg(Layer::points([(1.0, 1.0); 60]).labels((0..60).map(|index| (index, "0000"))));
    let document = Document::parse(&svg).unwrap();
    let places: Vec<[f64; 2]> = document
        .descendants()
        .filter(|node| node.is_element() && node.text() == Some("0000"))
        .map(|node| ["x", "y"].map(|name| node.attribute(name).unwrap().parse().unwrap()))
        .collect();
    assert!(places.len() >= 10);
    for (index, a) in places.iter().enumerate() {
        // Four digits of 12-pixel Helvetica are 26.7 pixels wide.
        let apart = |b: &[f64; 2]| (a[0] - b[0]).abs() > 26.7 || (a[1] - b[1]).abs() > 12.0;
        assert!(places[..index].iter().all(apart));
    }
}

#[test]
fn histograms_share_their_bins() {
    let [a, b] = Histogram::shared([&[0.0, 0.9, 1.0, f64::NAN], &[4.0]], 4);
    assert_eq!(a.edges, [0.0, 1.0, 2.0, 3.0, 4.0]);
    assert_eq!((a.counts, b.counts), (vec![2, 1, 0, 0], vec![0, 0, 0, 1]));
}

#[test]
fn a_page_escapes_its_cells_and_holds_no_ids_or_links() {
    let figure = Figure::new("F").panel(Panel::new(Axis::linear("x"), Axis::log("y")));
    let table = Table::new(["<i>", "n"]).rows([[Cell::text("<b>"), Cell::number(None, 3)]]);
    let page = charts::page("<u>", html! { (figure) (figure) (table) });
    for absent in ["<i>", "<b>", "<u>", " id=", "src=", "href=", "url("] {
        assert!(!page.contains(absent), "{absent}");
    }
    assert!(page.contains(r#"<td>&lt;b&gt;</td><td class="n">–</td>"#));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_numbers_and_text_give_the_same_valid_document_twice(
        values in prop::collection::vec(prop::num::f64::ANY, 6),
        name in any::<String>(),
        log in any::<bool>(),
    ) {
        let draw = || {
            let [a, b, c, d, e, f] = values[..] else { unreachable!() };
            let axis = || if log { Axis::log(&name) } else { Axis::linear(&name) };
            let [histogram] = Histogram::shared([&values], 5);
            let plot = BoxPlot { x: a, quartiles: [b, c, d], whiskers: [e, f], outliers: vec![a] };
            let map = HeatMap {
                x_edges: vec![a, b],
                y_edges: vec![c, d],
                values: vec![vec![Some(e)]],
                label: name.clone(),
            };
            let layers = [
                Layer::points([(a, b), (c, d)]).labels([(0, &name)]),
                Layer::steps([(a, b), (c, d)]),
                Layer::band([(a, b, c), (d, e, f)]),
                Layer::error_bars([(a, b, c)]),
                Layer::boxes([plot], 1.0),
                Layer::heat_map(map),
                Layer::diagonal().name(&name),
            ];
            Figure::new(&name)
                .panel(Panel::new(axis(), axis()).layers(layers))
                .panel(Panel::mirrored_histogram(axis(), "n", ("a", &histogram), ("b", &histogram)))
                .to_svg()
        };
        let svg = draw();
        let document = Document::parse(&svg).expect("well-formed XML");
        for attribute in document.descendants().flat_map(|node| node.attributes()) {
            prop_assert!(attribute.name() == "aria-label" || !attribute.value().contains("NaN"));
        }
        prop_assert_eq!(&svg, &draw());
    }
}
