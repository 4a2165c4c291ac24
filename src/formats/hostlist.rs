//! Slurm hostlists, such as `a,b[1,03-04]`.

use itertools::Itertools;

use crate::machine::MAX_HOSTS;
use crate::{Error, Result};

/// The most bytes in one name, as in DNS.
const MAX_NAME: usize = 255;

/// The names in a hostlist, in its order and with its repeats. Numbers are as wide as their range's lower bound.
///
/// ```
/// assert_eq!(rhomap::formats::hostlist::expand("a,n[09-10]")?, ["a", "n09", "n10"]);
/// # Ok::<(), rhomap::Error>(())
/// ```
pub fn expand(list: &str) -> Result<Vec<String>> {
    let fail = |why| Error::invalid(format!("hostlist {:?} {why}", list.chars().take(60).collect::<String>()));
    let mut inside = false;
    let items = list.split(|letter| {
        inside = letter == '[' || (inside && letter != ']');
        letter == ',' && !inside
    });
    let items = items.map(str::trim).filter(|item| !item.is_empty());
    let patterns: Vec<_> = items.map(Pattern::parse).try_collect().map_err(fail)?;
    let count = patterns.iter().map(Pattern::count).fold(0, u64::saturating_add);
    if count > MAX_HOSTS as u64 {
        return Err(fail(format!("is past the limit of {MAX_HOSTS} names")));
    }
    let mut names = Vec::with_capacity(count as usize);
    for pattern in &patterns {
        add_names(&mut String::new(), &pattern.brackets, pattern.suffix, &mut names);
    }
    Ok(names)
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
        if last > u32::MAX.into() || last - first >= (MAX_HOSTS - numbers.len()) as u64 {
            return Err(fail());
        }
        numbers.extend(first as u32..=last as u32);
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

/// One item of a list: texts, each with the bracket after it, and the text at the end.
struct Pattern<'a> {
    brackets: Vec<(&'a str, Vec<Range>)>,
    suffix: &'a str,
}

struct Range {
    first: u64,
    last: u64,
    width: usize,
}

impl<'a> Pattern<'a> {
    fn parse(item: &'a str) -> Result<Self, String> {
        let (mut brackets, mut suffix, mut longest) = (Vec::new(), item, 0);
        while let Some((text, rest)) = suffix.split_once('[') {
            let (inside, rest) = rest.split_once(']').ok_or("has a [ without its ]")?;
            let ranges: Vec<_> = inside.split(',').map(Range::parse).try_collect()?;
            let digits = |range: &Range| range.width.max(range.last.checked_ilog10().unwrap_or(0) as usize + 1);
            longest += text.len() + ranges.iter().map(digits).max().unwrap_or(0);
            brackets.push((text, ranges));
            suffix = rest;
        }
        let mut letters = brackets.iter().map(|bracket| bracket.0).chain([suffix]).flat_map(str::chars);
        match letters.find(|&letter| "];|".contains(letter) || letter.is_whitespace() || letter.is_control()) {
            Some(']') => Err("has a ] without its [".into()),
            Some(letter) => Err(format!("has {letter:?} in a name; separate names with commas")),
            None if longest + suffix.len() > MAX_NAME => Err(format!("has a name past the limit of {MAX_NAME} bytes")),
            None => Ok(Self { brackets, suffix }),
        }
    }

    fn count(&self) -> u64 {
        let size = |range: &Range| (range.last - range.first).saturating_add(1);
        let sizes = self.brackets.iter().map(|(_, ranges)| ranges.iter().map(size).fold(0, u64::saturating_add));
        sizes.fold(1, u64::saturating_mul)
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

fn add_names(name: &mut String, brackets: &[(&str, Vec<Range>)], suffix: &str, names: &mut Vec<String>) {
    let Some(((text, ranges), rest)) = brackets.split_first() else {
        return names.push([name, suffix].concat());
    };
    name.push_str(text);
    let (stem, mut buffer) = (name.len(), itoa::Buffer::new());
    for range in ranges {
        for number in range.first..=range.last {
            let digits = buffer.format(number);
            name.truncate(stem);
            name.extend(std::iter::repeat_n('0', range.width.saturating_sub(digits.len())));
            name.push_str(digits);
            add_names(name, rest, suffix, names);
        }
    }
}
