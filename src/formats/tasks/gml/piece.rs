//! The nodes and edges in one stretch of a GML graph.

use std::ops::Range;

use super::lexer::{Field, Item, Lexer};
use crate::Result;
use crate::formats::Source;
use crate::formats::numbers::{self, quoted};
use crate::graph::{Flow, check_amount};

#[derive(Default)]
pub(super) struct Piece<'a> {
    /// Each node's id, where that stands, and its load.
    pub nodes: Vec<(&'a str, u32, f64)>,
    /// The other fields of nodes: the node's place in the piece, the key and the value.
    pub attributes: Vec<(usize, &'a str, &'a str)>,
    /// A node may come after its edges, so their ends still hold the offsets of their ids.
    pub flows: Vec<Flow>,
    pub directed: Option<bool>,
    /// A key with a number in an edge that has no weight.
    pub unused_key: Option<&'a str>,
}

impl<'a> Piece<'a> {
    /// Reads a range that starts inside the graph's own list. The graph must end in the last one of the file.
    pub fn read(source: &'a Source, text: &'a str, range: Range<usize>) -> Result<Self> {
        let is_last = range.end == text.len();
        let (mut lexer, mut piece, mut fields) = (Lexer::new(source, text, range), Self::default(), Vec::new());
        loop {
            match lexer.item()? {
                Item::List(key) => {
                    let offset = lexer.at;
                    lexer.fields(&mut fields)?;
                    let list = List { source, fields: &fields, offset };
                    if key.eq_ignore_ascii_case("node") {
                        piece.add_node(&list)?;
                    } else if key.eq_ignore_ascii_case("edge") {
                        piece.add_edge(&list)?;
                    }
                }
                Item::Field(field) if field.key.eq_ignore_ascii_case("directed") => {
                    piece.directed = Some(field.value != "0" && !field.value.eq_ignore_ascii_case("false"));
                }
                Item::Field(_) => {}
                Item::End if !is_last => return Ok(piece),
                Item::Close if is_last => return check_rest(lexer).map(|()| piece),
                Item::End | Item::Close => return Err(lexer.unclosed()),
            }
        }
    }

    fn add_node(&mut self, node: &List<'a, '_>) -> Result<()> {
        let id = node.required("id")?;
        let others = node.fields.iter().filter(|field| field.offset != id.offset);
        self.attributes.extend(others.map(|field| (self.nodes.len(), field.key, field.value)));
        self.nodes.push((id.value, id.offset as u32, node.amount(&["load"])?.unwrap_or(1.0)));
        Ok(())
    }

    fn add_edge(&mut self, edge: &List<'a, '_>) -> Result<()> {
        let bytes = edge.amount(&["bytes", "weight", "value"])?;
        if bytes.is_none() && self.unused_key.is_none() {
            let is_known =
                |key: &str| ["source", "target", "id", "messages"].iter().any(|it| it.eq_ignore_ascii_case(key));
            let is_unused = |field: &&Field| !is_known(field.key) && numbers::parse(field.value.as_bytes()).is_some();
            self.unused_key = edge.fields.iter().find(is_unused).map(|field| field.key);
        }
        self.flows.push(Flow {
            source: edge.required("source")?.offset as u32,
            target: edge.required("target")?.offset as u32,
            bytes: bytes.unwrap_or(1.0),
            messages: edge.amount(&["messages"])?.unwrap_or(0.0),
        });
        Ok(())
    }
}

/// A `]` too many, or a second graph, must not hide the nodes and edges after it.
fn check_rest(mut lexer: Lexer) -> Result<()> {
    loop {
        match lexer.item()? {
            Item::List(key) if ["graph", "node", "edge"].iter().any(|part| part.eq_ignore_ascii_case(key)) => {
                return Err(lexer.error(format_args!("this {key} follows the `]` that ends the graph")));
            }
            Item::List(_) => lexer.fields(&mut Vec::new())?,
            Item::Field(_) | Item::Close => {}
            Item::End => return Ok(()),
        }
    }
}

/// The fields of a node or an edge.
struct List<'a, 'b> {
    source: &'b Source,
    fields: &'b [Field<'a>],
    offset: usize,
}

impl<'a> List<'a, '_> {
    #[inline(always)]
    fn find(&self, key: &str) -> Result<Option<&Field<'a>>> {
        let mut found = self.fields.iter().filter(|field| field.key.eq_ignore_ascii_case(key));
        match (found.next(), found.next()) {
            (_, Some(again)) => Err(self.source.error_at(again.offset, format!("`{key}` is given twice"))),
            (first, None) => Ok(first),
        }
    }

    #[inline(always)]
    fn required(&self, key: &str) -> Result<&Field<'a>> {
        self.find(key)?.ok_or_else(|| self.source.error_at(self.offset, format!("`{key}` is missing")))
    }

    /// The value of the first of `keys` that is there.
    #[inline(always)]
    fn amount(&self, keys: &[&str]) -> Result<Option<f64>> {
        let found = keys.iter().find_map(|key| self.find(key).transpose()).transpose()?;
        let Some(&Field { key, value, offset }) = found else { return Ok(None) };
        let amount = numbers::parse(value.as_bytes()).ok_or_else(|| {
            self.source.error_at(offset, format!("`{key}` is {}, which is not a number", quoted(value)))
        })?;
        check_amount(amount, || format!("`{key}`")).map_err(|error| self.source.error_at(offset, error))?;
        Ok(Some(amount))
    }
}
