//! Slurm hostlists, such as `a,b[1,03-04]`.

use itertools::Itertools;

use super::numbers::quoted;
use crate::machine::MAX_HOSTS;
use crate::{Error, Result};

/// The most bytes in one name, as in DNS.
const MAX_NAME: usize = 255;
/// The most numbers in a list of CPUs, cores or GPUs.
const MAX_NUMBERS: usize = 1 << 16;

/// The names in a hostlist, in its order and with its repeats. Numbers are as wide as their range's lower bound.
///
/// ```
/// assert_eq!(rhomap::formats::hostlist::expand("a,n[09-10]")?, ["a", "n09", "n10"]);
/// # Ok::<(), rhomap::Error>(())
/// ```
pub fn expand(list: &str) -> Result<Vec<String>> {
    Ok(Hostlist::parse(list)?.names().collect())
}

/// A hostlist that is checked and counted, but whose names take no memory yet.
#[derive(Default)]
pub(super) struct Hostlist<'a> {
    patterns: Vec<Pattern<'a>>,
    count: usize,
}

impl<'a> Hostlist<'a> {
    pub fn parse(list: &'a str) -> Result<Self> {
        Self::joined([list])
    }

    /// Several lists, one after another.
    pub fn joined(lists: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let mut whole = Self::default();
        for list in lists {
            let fail = |why| Error::invalid(format!("hostlist {:?} {why}", list.chars().take(60).collect::<String>()));
            let mut inside = false;
            let items = list.split(|letter| {
                inside = letter == '[' || (inside && letter != ']');
                letter == ',' && !inside
            });
            for item in items.map(str::trim).filter(|item| !item.is_empty()) {
                let pattern = Pattern::parse(item).map_err(fail)?;
                if pattern.count > (MAX_HOSTS - whole.count) as u64 {
                    return Err(fail(format!("is past the limit of {MAX_HOSTS} names")));
                }
                whole.count += pattern.count as usize;
                whole.patterns.push(pattern);
            }
        }
        Ok(whole)
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        self.patterns.iter().flat_map(|pattern| (0..pattern.count).map(|index| pattern.name(index)))
    }
}

/// A hostlist that expands to `names`, in their order.
///
/// ```
/// assert_eq!(rhomap::formats::hostlist::compress(["a", "n09", "n10", "n12"]), "a,n[09-10,12]");
/// ```
pub fn compress(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let names = names.into_iter().collect_vec();
    let split = names.iter().map(|name| split_number(name.as_ref())).collect_vec();
    let families = split.chunk_by(|a, b| a.0 == b.0 && !a.1.is_empty() && !b.1.is_empty());
    let write = |family: &[(&str, &str)]| match family {
        [(prefix, digits)] => format!("{prefix}{digits}"),
        _ => format!("{}[{}]", family[0].0, join_ranges(family.iter().map(|name| name.1))),
    };
    families.map(write).join(",")
}

/// Enough of `names` to show a mistake, as a hostlist, which is empty if there are none.
pub(super) fn examples(names: impl Iterator<Item = impl AsRef<str>>) -> String {
    compress(names.take(1000))
}

/// A name's prefix and its last digits, if they fit a number.
fn split_number(name: &str) -> (&str, &str) {
    let prefix = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    name.split_at(if name.len() - prefix.len() > 18 { name.len() } else { prefix.len() })
}

/// Numbers such as `0-3,8`, as CPUs and cores are listed.
pub(crate) fn expand_numbers(list: &str) -> Result<Vec<u32>> {
    let fail = || Error::invalid(format!("{list:?} is not a list of numbers such as 0-3,8"));
    let mut numbers = Vec::new();
    for range in list.split(',') {
        let Range { first, last, .. } = Range::parse(range).map_err(|_| fail())?;
        if last - first >= (MAX_NUMBERS - numbers.len()) as u64 {
            return Err(Error::invalid(format!("{} is past the limit of {MAX_NUMBERS} numbers", quoted(list))));
        }
        numbers.extend(first as u32..=last.try_into().map_err(|_| fail())?);
    }
    Ok(numbers)
}

fn join_ranges<'a>(numbers: impl Iterator<Item = &'a str>) -> String {
    let follows = |first: &str, last: &str, next: &str| {
        last.parse::<u64>().is_ok_and(|last| format!("{:01$}", last + 1, first.len()) == next)
    };
    let ranges = numbers.map(|digits| (digits, digits));
    let ranges = ranges.coalesce(|a, b| if follows(a.0, a.1, b.0) { Ok((a.0, b.1)) } else { Err((a, b)) });
    ranges.map(|(first, last)| if first == last { first.to_owned() } else { format!("{first}-{last}") }).join(",")
}

/// One item of a list: brackets, and the text at the end.
struct Pattern<'a> {
    brackets: Vec<Bracket<'a>>,
    suffix: &'a str,
    count: u64,
    longest: usize,
}

struct Bracket<'a> {
    text_before: &'a str,
    ranges: Vec<Range>,
    /// How many numbers come before each range, and at last how many there are.
    starts: Vec<u64>,
}

struct Range {
    first: u64,
    last: u64,
    width: usize,
}

impl<'a> Pattern<'a> {
    fn parse(item: &'a str) -> Result<Self, String> {
        let (mut brackets, mut suffix, mut count, mut longest) = (Vec::new(), item, 1u64, 0);
        while let Some((text_before, rest)) = suffix.split_once('[') {
            let (inside, rest) = rest.split_once(']').ok_or("has a [ without its ]")?;
            let ranges: Vec<_> = inside.split(',').map(Range::parse).try_collect()?;
            let digits = |range: &Range| range.width.max(range.last.checked_ilog10().unwrap_or(0) as usize + 1);
            longest += text_before.len() + ranges.iter().map(digits).max().unwrap_or(0);
            let mut starts = vec![0u64];
            for (index, range) in ranges.iter().enumerate() {
                starts.push(starts[index].saturating_add(range.last - range.first).saturating_add(1));
            }
            count = count.saturating_mul(starts[ranges.len()]);
            brackets.push(Bracket { text_before, ranges, starts });
            suffix = rest;
        }
        longest += suffix.len();
        let mut letters = brackets.iter().map(|bracket| bracket.text_before).chain([suffix]).flat_map(str::chars);
        match letters.find(|&letter| "];|\u{feff}".contains(letter) || letter.is_whitespace() || letter.is_control()) {
            Some(']') => Err("has a ] without its [".into()),
            Some(letter) => Err(format!("has {letter:?} in a name; separate names with commas")),
            None if longest > MAX_NAME => Err(format!("has a name past the limit of {MAX_NAME} bytes")),
            None => Ok(Self { brackets, suffix, count, longest }),
        }
    }

    /// The last bracket counts fastest.
    fn name(&self, mut index: u64) -> String {
        let (mut name, mut stride, mut buffer) = (String::with_capacity(self.longest), self.count, itoa::Buffer::new());
        for Bracket { text_before, ranges, starts } in &self.brackets {
            stride /= starts[ranges.len()];
            let place = index / stride;
            index %= stride;
            let range = starts.partition_point(|&start| start <= place) - 1;
            let digits = buffer.format(ranges[range].first + (place - starts[range]));
            name.push_str(text_before);
            name.extend(std::iter::repeat_n('0', ranges[range].width.saturating_sub(digits.len())));
            name.push_str(digits);
        }
        name + self.suffix
    }
}

impl Range {
    fn parse(text: &str) -> Result<Self, String> {
        let (low, high) = text.split_once('-').unwrap_or((text, text));
        let number = |digits: &str| digits.trim().parse().ok().filter(|_| !digits.contains('+'));
        match (number(low), number(high)) {
            (Some(first), Some(last)) if first <= last => Ok(Self { first, last, width: low.trim().len() }),
            (Some(_), Some(_)) => Err(format!("has the range {text}, which runs backwards")),
            _ => Err(format!("has {text:?} in brackets, where a number or a range such as 1-4 belongs")),
        }
    }
}
