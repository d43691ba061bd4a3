//! Turns the messages of one query into its result.

use askql_catalog::TypeKind;

use super::client::{FieldDescription, Fields, Sink, describe_fields};
use super::decode::Decoder;
use super::types::{TypeCache, TypeId};
use crate::rows::RowCollector;
use crate::statement::Statement;
use crate::{EngineError, ResultColumn, Rows, Value};

pub(super) struct ResultSink<'a> {
    types: &'a TypeCache,
    columns: Vec<ResultColumn>,
    decoders: Vec<Decoder>,
    /// Columns of a type not met before, by index. Their cells are text until it is known.
    pending: Vec<(usize, TypeId)>,
    rows: RowCollector,
}

impl<'a> ResultSink<'a> {
    pub fn new(types: &'a TypeCache, max_rows: usize, max_bytes: usize) -> Self {
        let rows = RowCollector::new(max_rows, max_bytes);
        Self { types, columns: Vec::new(), decoders: Vec::new(), pending: Vec::new(), rows }
    }

    pub fn unknown_types(&self) -> Vec<TypeId> {
        self.pending.iter().map(|(_, id)| *id).collect()
    }

    /// Decodes the pending columns, now that the cache knows their types.
    pub fn decode_again(&mut self) {
        let mut decoders = Vec::new();
        for (at, id) in self.pending.drain(..) {
            if let Some((type_name, kind, decoder)) = self.types.get(id.oid) {
                (self.columns[at].type_name, self.columns[at].kind) = (type_name, kind);
                decoders.push((at, decoder));
            }
        }
        self.rows.rewrite(|row| {
            for (at, decoder) in &decoders {
                if let Some(Value::Text(text)) = row.get(*at) {
                    row[*at] = decoder.decode(text.as_bytes());
                }
            }
        });
    }

    pub fn finish(self, statement: Statement<'_>) -> Result<Rows, EngineError> {
        self.rows.finish(self.columns, statement)
    }
}

impl Sink for ResultSink<'_> {
    fn describe(&mut self, description: &[u8]) -> Option<()> {
        let fields = describe_fields(description)?;
        self.columns.reserve(fields.len());
        self.decoders.reserve(fields.len());
        for (index, FieldDescription { name, type_oid, .. }) in fields.into_iter().enumerate() {
            let (type_name, kind, decoder) = self.types.get(type_oid).unwrap_or_else(|| {
                self.pending.push((index, TypeId::plain(type_oid)));
                ("unknown".into(), TypeKind::Other, Decoder::TEXT)
            });
            self.columns.push(ResultColumn { name: name.into_owned(), type_name, kind });
            self.decoders.push(decoder);
        }
        Some(())
    }

    fn admits(&mut self, size: usize) -> bool {
        // Less the count of cells and each one's length.
        self.rows.admits(size.saturating_sub(2 + 4 * self.decoders.len()))
    }

    fn row(&mut self, _: usize, fields: Fields<'_>) -> bool {
        let mut row = Vec::with_capacity(self.decoders.len());
        for (decoder, cell) in self.decoders.iter().zip(fields) {
            row.push(cell.map_or(Value::Null, |text| decoder.decode(text)));
        }
        self.rows.push(row)
    }
}
