//! Time against tightness, as SVG.

pub struct Dot {
    pub name: &'static str,
    pub is_ours: bool,
    pub nanoseconds: f64,
    pub percent_over: f64,
}

const OURS: &str = "#0b6bcb";
const PEERS: &str = "#b4500f";
const TICKS: [f64; 8] = [0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0];

pub fn svg(dots: &[Dot]) -> String {
    let top =
        (dots.iter().map(|dot| dot.percent_over).fold(1.0, f64::max) / 5.0 + 0.3).ceil() * 5.0;
    let x = |nanoseconds: f64| 90.0 + 570.0 * (nanoseconds / TICKS[0]).log(TICKS[7] / TICKS[0]);
    let y = |percent: f64| 310.0 - 260.0 * percent / top;
    let text = |x: f64, y: f64, anchor: &str, colour: &str, text: &str| {
        format!(
            "<text x='{x:.0}' y='{y:.0}' text-anchor='{anchor}' fill='{colour}'>{text}</text>\n"
        )
    };
    let line = |x1: f64, y1: f64, x2: f64, y2: f64| {
        format!("<path d='M{x1:.0} {y1:.0}L{x2:.0} {y2:.0}' stroke='#e2e2e2'/>\n")
    };
    let mut svg = String::from(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 700 380' font-family='sans-serif' \
         font-size='13'>\n<rect width='700' height='380' fill='white'/>\n",
    );
    for tick in TICKS {
        svg += &line(x(tick), y(0.0) + 10.0, x(tick), y(top));
        svg += &text(x(tick), 338.0, "middle", "#555", &tick.to_string());
    }
    for percent in (0..=top as usize).step_by(5).map(|percent| percent as f64) {
        svg += &line(60.0, y(percent), 680.0, y(percent));
        svg += &text(54.0, y(percent) + 4.0, "end", "#555", &format!("+{percent}%"));
    }
    svg +=
        &text(370.0, 364.0, "middle", "#222", "nanoseconds for a vertex, one thread (log scale)");
    svg += &text(14.0, 28.0, "start", "#222", "radius over the least possible");
    svg += &(text(620.0, 28.0, "end", OURS, "● bsphere")
        + &text(680.0, 28.0, "end", PEERS, "● peers"));
    for (index, dot) in dots.iter().enumerate() {
        let (colour, x, y) =
            (if dot.is_ours { OURS } else { PEERS }, x(dot.nanoseconds), y(dot.percent_over));
        // The scalar loop, which comes last, lands on parry3d and is labelled from below.
        let offset = if index + 1 == dots.len() { 22.0 } else { -11.0 };
        svg += &format!("<circle cx='{x:.0}' cy='{y:.0}' r='6' fill='{colour}'/>\n");
        svg += &text(x, y + offset, "middle", colour, dot.name);
    }
    svg + "</svg>\n"
}
