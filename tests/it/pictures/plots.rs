//! `series --plot`.

use super::support::Image;
use crate::harness::Scratch;

/// The points of the longest line in a chart.
fn curve(svg: &str) -> Vec<(f64, f64)> {
    let lines = svg.split("points=\"").skip(1).map(|rest| rest.split('"').next().unwrap());
    let points = lines.max_by_key(|line| line.len()).unwrap().split_whitespace();
    let pairs = points.map(|point| point.split_once(',').unwrap());
    pairs.map(|(x, y)| (x.parse().unwrap(), y.parse().unwrap())).collect()
}

fn has_label(svg: &str, label: &str) -> bool {
    svg.lines().any(|line| line == label)
}

#[test]
fn the_curve_follows_the_populations_in_svg_and_png() {
    let scratch = Scratch::new();
    let table = scratch.ok("series diehard -g 130 --every 1 --plot a.svg");
    let populations: Vec<f64> =
        table.lines().skip(1).map(|row| row.split(',').nth(1).unwrap().parse().unwrap()).collect();
    let points = curve(&scratch.text("a.svg"));
    assert_eq!(points.len(), 131);
    // Diehard ends at zero, and is at its largest at the top of the curve.
    let (zero, top) = (points[130].1, points.iter().map(|point| point.1).fold(f64::MAX, f64::min));
    let most = populations.iter().copied().fold(0.0, f64::max);
    for (point, population) in points.iter().zip(populations) {
        assert!(((zero - point.1) - (zero - top) * population / most).abs() <= 1.0);
    }

    scratch.ok("series diehard -g 130 --every 1 --plot a.png");
    let image = Image::from_png(&scratch.read("a.png"));
    for (x, y) in points {
        let [red, _, blue] = image.at(x as usize, y as usize);
        assert!(blue > red + 100, "the line misses ({x},{y})");
    }
}

#[test]
fn logarithmic_axes_go_past_the_range_of_a_float() {
    let scratch = Scratch::new();
    scratch.ok("series gosper-gun -g 2^1300 --doubling --plot a.svg");
    let svg = scratch.text("a.svg");
    assert!(has_label(&svg, "1e400") && !svg.contains("NaN") && !svg.contains("inf"));
    // The population is a sixth of the generation, which is a straight line here.
    let points = curve(&svg);
    let (first, last) = (points[points.len() / 10], points[points.len() - 1]);
    assert!(first.1 - last.1 > 250.0);
    for &(x, y) in &points[points.len() / 10..] {
        assert!(
            (y - first.1 - (x - first.0) * (last.1 - first.1) / (last.0 - first.0)).abs() < 2.0
        );
    }
}

#[test]
fn linear_axes_take_huge_numbers_single_rows_and_zeros() {
    let scratch = Scratch::new();
    for (series, label) in [
        ("gosper-gun -g 10^320 --every 10^319", "1e320"),
        ("empty -g 0 --every 1", "1"),
        ("empty -g 8 --doubling", "10"),
    ] {
        scratch.ok(&format!("series {series} --plot a.svg"));
        assert!(has_label(&scratch.text("a.svg"), label), "{series}");
    }
    assert!(scratch.refusal("series glider -g 4 --every 1 --plot a.gif").contains(".svg or .png"));
}
