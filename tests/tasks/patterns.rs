//! Built-in patterns, against their definitions.

use itertools::Itertools;
use rhomap::graph::Pattern;

use crate::support::assert_has;

fn pattern(text: &str) -> Pattern {
    text.parse().unwrap()
}

#[test]
fn stencils_join_the_ranks_that_touch() {
    let dims = [3u32, 4, 5];
    let position = |rank: u32| [rank / 20, rank / 5 % 4, rank % 5];
    for (periodic, corners) in [false, true].into_iter().cartesian_product([false, true]) {
        let expected = (0..60).cartesian_product(0..60).filter_map(|(a, b)| {
            let apart = [0, 1, 2].map(|axis| {
                let direct = position(a)[axis].abs_diff(position(b)[axis]);
                if periodic { direct.min(dims[axis] - direct) } else { direct }
            });
            let axes = apart.iter().sum::<u32>() as usize;
            let touches = a < b && apart.iter().all(|&steps| steps <= 1) && (corners || axes == 1);
            touches.then(|| (a, b, 2.0 * [64.0, 8.0, 1.0][axes - 1]))
        });
        let options = [(periodic, ",periodic"), (corners, ",corners")].map(|(on, word)| if on { word } else { "" });
        let graph = pattern(&format!("stencil:3x4x5{},bytes=64/8/1", options.concat())).graph().unwrap();
        assert_eq!(graph.pairs().collect_vec(), expected.collect_vec());
        assert_eq!(graph.flows().unwrap().len(), 2 * graph.pair_count());
    }
}

#[test]
fn the_other_patterns_have_their_partners() {
    for (text, rank, partners) in [
        ("ring:5", 0, &[1, 4][..]),
        ("ring:1", 0, &[]),
        ("rowcol:3x4", 6, &[2, 4, 5, 7, 10]),
        ("ALLTOALL:4", 2, &[0, 1, 3]),
        ("allreduce:7", 5, &[1, 4]),
        ("star:4", 0, &[1, 2, 3]),
        ("star:4", 2, &[0]),
    ] {
        assert_eq!(pattern(text).graph().unwrap().row(rank).0, partners, "{text}");
    }
    assert_eq!(pattern("ring:2,bytes=3").graph().unwrap().row(0).1, [12.0]);
}

#[test]
fn rescaling_keeps_the_proportions() {
    for (text, ranks, expected) in [
        ("stencil:8x4x2,corners", 512, "stencil:16x8x4,corners"),
        ("stencil:4x1x4", 64, "stencil:8x1x8"),
        ("rowcol:4x4", 7, "rowcol:7x1"),
        ("ring:4", 9, "ring:9"),
    ] {
        assert_eq!(pattern(text).rescaled(ranks).unwrap(), pattern(expected));
    }
    assert_eq!(pattern("stencil:4x4,bytes=64").divided_among(64).unwrap(), pattern("stencil:8x8,bytes=32"));
    assert_eq!(pattern("alltoall:4,bytes=64").divided_among(8).unwrap(), pattern("alltoall:8,bytes=16"));
}

#[test]
fn bad_and_huge_patterns_are_refused() {
    for (text, expected) in [
        ("stencil", "a pattern is"),
        ("stencil:4x0", "no tasks"),
        ("stencil:4x4,cornrs", "\"cornrs\""),
        ("ring:4x4", "is not one of"),
        ("ring:4,bytes=-1", "is -1.0"),
        ("stencil:9999999x9999999x9999999", "past the limit"),
        ("alltoall:1000000", "past a pattern's limit"),
    ] {
        assert_has(&text.parse::<Pattern>().unwrap_err().to_string(), expected);
    }
}
