// What the server sends, and the globals that the scripts rely on.

declare const Chart: typeof import("chart.js").Chart;

/** A JSON number whose digits a float would change. */
interface RawNumber {
  rawJSON: string;
}

interface JSON {
  parse(
    text: string,
    reviver: (key: string, value: unknown, context: { source: string }) => unknown,
  ): unknown;
  rawJSON(text: string): RawNumber;
  isRawJSON(value: unknown): value is RawNumber;
}

type Cell = null | boolean | number | string | RawNumber | Cell[] | { [key: string]: Cell };
type Row = Cell[];

interface Column {
  name: string;
  type: string;
}

interface Answer {
  sql: string | null;
  columns: Column[];
  rows: Row[];
  truncated: boolean;
  truncated_at?: { limit: string; value: number };
  warnings: { code: string; message: string }[];
  rejected: boolean;
  rejection_reason: string | null;
  code: string | null;
  hint: string | null;
  source: string;
  place?: { line: number; column: number };
  backend?: string;
  assumptions?: string;
}

/** An earlier question, as `/v1/ask` takes it. */
interface EarlierTurn {
  question: string;
  sql?: string;
  clarification?: string;
}

interface Source {
  name: string;
  examples: string[];
}

/** Who is signed in, and what they may ask about. */
interface Caller {
  user: string | null;
  tenant: string | null;
  sources: Source[];
}

interface SchemaColumn extends Column {
  comment?: string;
  masked?: boolean;
}

interface SchemaTable {
  name: string;
  comment?: string;
  rows?: number;
  estimated_rows?: number;
  more_rows_than?: number;
  foreign_keys?: { columns: string[]; references: string }[];
  columns: SchemaColumn[];
}
