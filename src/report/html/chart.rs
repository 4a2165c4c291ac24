//! Axes for plots of points and lines.

use itertools::Itertools;
use maud::{Markup, html};

use crate::text::amount;

/// Room for the ticks and titles: left, right, top and bottom.
const MARGINS: [f64; 4] = [84.0, 28.0, 24.0, 44.0];
/// Values that span a larger ratio get a log scale.
const WIDEST_LINEAR: f64 = 8.0;

/// One axis, which covers the values that it was made for.
pub(super) struct Axis {
    title: String,
    /// Ascending. The first and last are its ends.
    ticks: Vec<f64>,
    is_log: bool,
}

impl Axis {
    pub fn new(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let finite = values.into_iter().filter(|value| value.is_finite());
        let (low, high) = finite.minmax().into_option().unwrap_or((0.0, 1.0));
        let is_log = low > 0.0 && high > WIDEST_LINEAR * low;
        let ticks = if is_log { log_ticks(low, high) } else { linear_ticks(low, high) };
        Self { title: if is_log { format!("{title} (log scale)") } else { title.into() }, ticks, is_log }
    }

    /// From 0 at its start to 1 at its end.
    fn share(&self, value: f64) -> f64 {
        let ends = [self.ticks[0], self.ticks[self.ticks.len() - 1], value];
        let [start, end, value] = if self.is_log { ends.map(f64::ln) } else { ends };
        (value - start) / (end - start)
    }
}

/// 1, 2 and 5 times each power of ten, from the one at or below `value` upwards.
fn round_numbers(value: f64) -> impl Iterator<Item = f64> {
    (value.log10().floor() as i32..).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(power)))
}

fn linear_ticks(low: f64, high: f64) -> Vec<f64> {
    let span = if high > 0.0 { (high - low).max(high / 10.0) } else { 1.0 };
    let step = round_numbers(span / 6.0).find(|&step| step >= span / 6.0).unwrap_or(span);
    let first = (low / step).floor() as i64;
    (first..=((high / step).ceil() as i64).max(first + 1)).map(|index| index as f64 * step).collect()
}

fn log_ticks(low: f64, high: f64) -> Vec<f64> {
    let decades = (high / low).log10();
    let step = if decades <= 2.5 { 1 } else { 3 * (decades / 8.0).ceil() as usize };
    let ticks = round_numbers(low).step_by(step).take_while_inclusive(|&tick| tick < high).collect_vec();
    ticks[ticks.partition_point(|&tick| tick <= low).saturating_sub(1)..].into()
}

pub(super) struct Chart {
    pub x: Axis,
    pub y: Axis,
    pub width: f64,
    pub height: f64,
}

impl Chart {
    /// Where a pair of values is drawn.
    pub fn at(&self, x: f64, y: f64) -> (i32, i32) {
        let [left, right, top, bottom] = MARGINS;
        let across = left + self.x.share(x) * (self.width - left - right);
        (across.round() as i32, (top + (1.0 - self.y.share(y)) * (self.height - top - bottom)).round() as i32)
    }

    /// The top left and bottom right corners of the plotted area.
    pub fn corners(&self) -> [(i32, i32); 2] {
        let [left, right, top, bottom] = MARGINS;
        [(left as i32, top as i32), ((self.width - right) as i32, (self.height - bottom) as i32)]
    }

    /// The `points` of a line through pairs of values.
    pub fn line(&self, values: impl IntoIterator<Item = (f64, f64)>) -> String {
        values.into_iter().map(|(x, y)| self.at(x, y)).map(|(x, y)| format!("{x},{y}")).join(" ")
    }

    /// The axes, with `content` over them.
    pub fn draw(&self, content: Markup) -> Markup {
        let [(left, top), (right, bottom)] = self.corners();
        html! {
            svg.chart viewBox={ "0 0 " (self.width) " " (self.height) } role="img"
                aria-label={ (self.y.title) " against " (self.x.title) } {
                @for &tick in &self.x.ticks {
                    @let x = self.at(tick, self.y.ticks[0]).0;
                    line x1=(x) x2=(x) y1=(top) y2=(bottom) {}
                    text x=(x) y=(bottom + 17) text-anchor="middle" { (amount(tick)) }
                }
                @for &tick in &self.y.ticks {
                    @let y = self.at(self.x.ticks[0], tick).1;
                    line x1=(left) x2=(right) y1=(y) y2=(y) {}
                    text x=(left - 8) y=(y + 4) text-anchor="end" { (amount(tick)) }
                }
                text x=((left + right) / 2) y=(bottom + 38) text-anchor="middle" { (self.x.title) }
                text transform="rotate(-90)" x=(-(top + bottom) / 2) y="14" text-anchor="middle" { (self.y.title) }
                (content)
            }
        }
    }
}
