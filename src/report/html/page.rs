//! The frame of every page, and the pieces that pages share.

use std::fmt::Write;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::text::printable;

/// The steps of the colour scale, whose classes are `s0` and up.
pub(super) const SHADES: usize = 8;
const LONGEST_NAME: usize = 160;

/// A whole page. Its policy forbids scripts and every request.
pub(super) fn page(kind: &str, title: &str, content: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "rhomap: " (title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                header { p { b { "rhomap" } " " (kind) } h1 { (title) } }
                main { (content) }
                footer { "rhomap " (env!("CARGO_PKG_VERSION")) }
            }
        }
    };
    page.into_string() + "\n"
}

/// A panel over `columns` of the page's twelve.
pub(super) fn panel(id: &str, columns: usize, title: &str, caption: &str, content: Markup) -> Markup {
    html! {
        section #(id) style={ "--columns:" (columns) } {
            h2 { (title) }
            @if !caption.is_empty() { p.caption { (caption) } }
            (content)
        }
    }
}

/// One headline figure.
pub(super) fn tile(label: &str, figure: &str, detail: &str) -> Markup {
    html! { div.tile { span { (label) } strong { (figure) } small { (detail) } } }
}

/// The colour scale between two labels.
pub(super) fn scale(low: &str, high: &str) -> Markup {
    html! { p.scale { (low) span { @for shade in 0..SHADES { i class={ "s" (shade) } {} } } (high) } }
}

/// The step of the colour scale for a fraction from 0 to 1.
pub(super) fn shade(fraction: f64) -> usize {
    ((fraction * SHADES as f64) as usize).min(SHADES - 1)
}

/// A user's name for something, cut to a length that a page can afford for each of thousands.
pub(super) fn label(name: &str) -> String {
    let name = printable(name);
    match name.char_indices().nth(LONGEST_NAME) {
        Some((end, _)) => format!("{}…", &name[..end]),
        None => name.into_owned(),
    }
}

/// Unit squares at `(column, row, shade)`, as one path for each shade. `side` below 1 leaves gaps between them.
pub(super) fn squares(cells: impl IntoIterator<Item = (usize, usize, Option<usize>)>, side: f64) -> Markup {
    let mut paths: [String; SHADES + 1] = Default::default();
    for (column, row, shade) in cells {
        // Writing to a string cannot fail.
        let _ = write!(paths[shade.unwrap_or(SHADES)], "M{column} {row}h{side}");
    }
    html! {
        g.squares transform={ "translate(" ((1.0 - side) / 2.0) " .5)" } stroke-width=(side) {
            @for (shade, path) in paths.iter().enumerate().filter(|(_, path)| !path.is_empty()) {
                path class=(if shade < SHADES { format!("s{shade}") } else { "idle".into() }) d=(path) {}
            }
        }
    }
}
