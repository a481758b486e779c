// What the server sends. Integers that can be huge are decimal strings.

interface Place {
  x: string;
  y: string;
}

interface Area extends Place {
  width: string;
  height: string;
}

interface About {
  name: string | null;
  comments: string;
  rule: string;
  states: number;
  colours: [number, number, number][];
  /** The sides of a bounded grid. */
  width: string | null;
  height: string | null;
}

interface Axis {
  /** In thousandths of the axis. */
  places: number[];
  least: string;
  most: string;
  is_log: boolean;
}

interface Dots {
  corner: Place;
  scale: string;
  columns: number;
  rows: number;
  has_states: boolean;
  has_found: boolean;
}

interface Status {
  numbers: { generation: string; population: string; bounds: Area | null; is_negative: boolean };
  found: string | null;
  is_playing: boolean;
  speeds_up: boolean;
  step: string;
  delay: number;
  busy: { activity: string; seconds: number; jump: [string, string] | null } | null;
  selection: Area | null;
  is_at_start: boolean;
  undo: string | null;
  redo: string | null;
  is_unsaved: boolean;
  openings: number;
  failure: [number, string] | null;
  memory: [number, number];
  chart: { x: Axis; y: Axis };
  /** Only when it has changed. */
  about?: About;
  dots?: Dots;
  dots_error?: string;
}

interface Hello {
  rect: Area | null;
  most_bytes: number;
}

interface Answer {
  id?: number;
  hello?: Hello;
  // biome-ignore lint/suspicious/noExplicitAny: each intent has a value of its own
  value?: any;
  error?: string;
  can_force?: boolean;
}

interface CensusEntry {
  apgcode: string;
  name: string | null;
  count: number;
}

/** The keys of `analyze --json` that the page shows. */
interface Analysis extends Partial<Record<AnalysisText, string>> {
  fate: string;
  proven: boolean;
  heat?: number;
  volatility?: number;
  growth?: { cells: string; per: string };
  census?: CensusEntry[];
  emits?: CensusEntry[];
  searched?: { generation: string };
}

type AnalysisText = "lifespan" | "period" | "speed" | "mod" | "symmetry" | "min_rule" | "max_rule";

// The page's own.

interface Cell {
  x: bigint;
  y: bigint;
}

interface Rect extends Cell {
  width: bigint;
  height: bigint;
}

type Tool = "pan" | "draw" | "erase" | "select";
