// What the C++ side embeds: see view_data.cpp, html_report.cpp and diff/pictures.cpp.

interface Data {
  title: string;
  metrics: Metric[];
  /** Name, brief name or "", kind, index into `homes`, and the line of one without a name. */
  functions: [string, string, number, number, number][];
  homes: string[];
  /** Function and flags; then an address, or a file, a line and the function's first line. */
  frames: [number, number, (string | number)?, number?, number?][];
  files: string[];
  /** Text by file and line. */
  sources?: Record<number, Record<number, string>>;
  pages: Page[];
  /** Not in an SVG file. */
  report?: Health;
  comparison?: Comparison;
  /** A comparison's own stacks have no lines. These are frames, each with its self and total
   * weight in the mean run after the change. */
  linesAfter?: [number, number, number][];
}

interface Metric { name: string; unit: string }

/** The mean run, as columns. Node 0 is the root, and a caller comes before its callees. */
interface Stacks {
  toParent: number[];
  frame: number[];
  /** By metric. In a comparison, 0 is after and 1 is before. */
  self: Record<number, number[]>;
  omitted: number;
}

interface Page {
  name: string;
  stacks: Stacks;
  runs?: number;
  notices?: Notice[];
  change?: Change;
  /** Whether it has the repeats to tell a change from noise. */
  isTested?: boolean;
  /** Functions, each with its significant change. */
  realChanges?: [number, number][];
}

interface Notice { profile: string; code: string; message: string; note: boolean }

interface Health { profiles: number; coverage: number; notices: Notice[]; modules: Module[] }

interface Module {
  name: string;
  status: string;
  share: number;
  unnamedShare: number;
  addresses: number;
  resolved: number;
  cause: string;
  remedy: string;
  details: string[];
}

interface Comparison {
  verdict: string;
  isBad: boolean;
  metric: string;
  confidence: number;
  causes: Cause[];
}

interface Cause {
  page: string;
  fn: number;
  caller: string;
  path: string[];
  below: [string, number][];
  change: Change;
}

interface Change {
  before: number;
  after: number;
  isSignificant: boolean;
  low: number | null;
  high: number | null;
  runsBefore: number[];
  runsAfter: number[];
}

// What the script makes of it.

interface Model {
  data: Data;
  functions: Fn[];
  frames: Frame[];
}

interface Fn {
  id: number;
  name: string;
  brief: string;
  kind: string;
  /** Its library or script. */
  home: string;
  /** Of a function without a name, where it begins; else 0. */
  line: number;
}

interface Frame {
  fn: Fn;
  isInlined: boolean;
  isForScripts: boolean;
  isIdle: boolean;
  address: string;
  /** An index into `Data.files`, or -1. */
  file: number;
  line: number;
  functionLine: number;
}

/** Which samples and frames count. */
interface Filter {
  metric: number;
  /** The metric to compare with, or -1. */
  baseline: number;
  thread: string;
  withIdle: boolean;
  withInlined: boolean;
  scriptsOnly: boolean;
}

interface Weights { self: number; total: number; selfBefore: number; totalBefore: number }

interface CallNode extends Weights {
  id: number;
  fn: Fn;
  parent: CallNode | null;
  children: CallNode[];
  depth: number;
}

interface Cost extends Weights { fn: Fn }

interface LineCost { frame: Frame; self: number; total: number }

/** A frame as it is drawn, or a run of those that are too narrow, of which `node` is the widest. */
interface Box { node: CallNode; left: number; width: number; narrow: CallNode[] | null }

/** All that the address holds. An empty string is the default. */
type State = Record<
  "page" | "metric" | "thread" | "idle" | "inlined" | "scripts" | "inverted" | "order" | "widths" |
  "zoom" | "function" | "in" | "search" | "pattern", string>;

/** Changes the state. With `replace`, Back does not return to the state before. */
type Go = (change: Partial<State>, replace?: boolean) => void;

/** All that follows from the state, but for the zoom, the search and the chosen function. */
interface Scene {
  model: Model;
  /** The one that is shown; null in the overview of several. */
  page: Page | null;
  pages: Page[];
  filter: Filter;
  unit: string;
  /** The call tree: callers before callees, from the root. */
  nodes: CallNode[];
  /** The same, or its inversion. */
  drawn: CallNode[];
  threads: Map<string, number>;
  idle: number;
  /** By function, its significant change. Null if nothing could be tested. */
  realChanges: Map<number, number> | null;
  /** What the graph leaves out, in words. */
  caveats: string[];
}

interface Column<Row> {
  title: string;
  /** Its CSS class: "number", "words", "name" or "prose", and "extra" if it may be hidden. */
  kind: string;
  cell: (row: Row) => Node | string;
  sortBy?: (row: Row) => number | string;
}
