//! Changes to whole numbers, words and lines, which keep a text's syntax more often than libFuzzer's changes to bytes.

use std::ops::Range;

use crate::input::Input;

const NUMBERS: &str = "0 0 1 1 2 3 4 5 7 8 16 33 64 65 255 256 -1 -0 0.0 0.5 2.5 1e-12 1e-320 1e15 1e18 1e100 1e308 \
    1e999 nan inf 2147483648 4294967295 4294967296 999999999999 9007199254740993 9223372036854775807 \
    18446744073709551615 18446744073709551616";

pub fn mutate(bytes: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    let seed = seed.to_le_bytes();
    let (dice, text) = (Input::new(&seed), &bytes[..size]);
    let any = |belongs: fn(&u8) -> bool| {
        let runs = text.split(|byte| !belongs(byte)).filter(|run| !run.is_empty());
        let run = runs.clone().nth(dice.below(runs.count().max(1)))?;
        let start = run.as_ptr().addr() - text.as_ptr().addr();
        Some(start..start + run.len())
    };
    let number = || any(|byte| byte.is_ascii_digit() || *byte == b'.');
    let word = || any(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    let line = || any(|byte| *byte != b'\n');
    let change = || -> Option<(Range<usize>, Vec<u8>)> {
        Some(match dice.below(12) {
            0..3 => (number()?, NUMBERS.split(' ').nth(dice.below(NUMBERS.split(' ').count()))?.into()),
            3 => (word()?, text[word()?].into()),
            4 => (line()?, Vec::new()),
            5 => line().map(|at| Some((at.start..at.start, [&text[line()?], b"\n"].concat())))??,
            _ => None?,
        })
    };
    match change().map(|(old, new)| [&text[..old.start], &new, &text[old.end..]].concat()) {
        Some(changed) if changed.len() <= most => {
            bytes[..changed.len()].copy_from_slice(&changed);
            changed.len()
        }
        _ => libfuzzer_sys::fuzzer_mutate(bytes, size, most),
    }
}
