// The types of the report's scripts, for `make lint`. The page holds the scripts as one module, so they share their names.

type Nothing = null | undefined | false;
type Child = Node | string | number | Nothing | readonly Child[];
type Attributes = Record<string, string | number | boolean | Nothing> | null;
/** A title, what a cell holds, and a class. */
type Column<T> = [string, (item: T) => Child, string?];
type View = (...values: string[]) => Child[] | Nothing;
type Named = { name: string };

type Role = "node" | "manager" | "leaf" | "spine" | "core" | "panel";
type Level = "error" | "warning" | "info";
type Step = "pulled" | "plugged" | "tested";
type State = "planned" | Step | "failed";

/** The tables that ibgen/outputs/report/data.py writes. A number that names a row is its index. */
interface Tables {
  about: [name: string, stamp: string, edition: string, marking: boolean, unit: "m" | "ft"][];
  halls: [name: string, trayHeight: number, crossTrays: number[], exit: number | null][];
  racks: [
    name: string, x: number, y: number, units: number, width: number, depth: number,
    limitKw: number, drawKw: number, assumed: boolean, hall: number, fromTop: boolean,
  ][];
  equipment: [rack: number, blocks: [u: number, units: number, kind: string, text: string][], unseen: string[]][];
  spots: [name: string, rack: number, u: number, units: number][];
  measuredRuns: [ends: string[], length: number, exact: boolean, isDuct: boolean, share: number | null][];
  parts: [name: string, description: string, remark: string, otherNumbers: string[]][];
  railColors: [rail: number, name: string][];
  models: [
    title: string, units: number, rows: number, byColumn: boolean, evenReversed: boolean,
    cages: [label: string, ports: PortRow[]][],
  ][];
  devices: [
    name: string, role: Role, fabric: string, model: number, rack: number, u: number, face: string, part: string,
    rail: number | null, ip: string, barred: [label: string, why: string][], enclosure?: string, slot?: number,
  ][];
  guids: [device: number, port: string, hex: string][];
  bundles: [
    name: string, a: number, b: number, medium: string,
    way: (number | [a: number, b: number, turnX: number])[], looms: [name: string, rack: string, side: string][],
  ][];
  cableKinds: [kind: string, medium: string, part: string, length: number][];
  runs: [sum: string, assumed: boolean, length: number][];
  cables: [
    name: string, kind: number, run: number, bundle: number, loom: number,
    legs: [number: number, a: number, aPort: string, b: number, bPort: string][], ...spareLegs: number[],
  ][];
  numbers: [cable: string, number: string][];
  record: [
    cable: string, state: State, part: string, serial: string, by: string, date: string,
    loss: number | null, note: string, remarks: string[], faults: string[],
  ][];
  linkKinds: [fabric: string, tier: string, speed: string, gbps: number, medium: string, rail: number | null][];
  ports: [label: string, cage: string, ibPort: number, hca: string, module: string][];
  budgets: ([] | [length: number, reach: number, loss: number, limit: number, grade: string])[];
  links: [
    kind: number, a: number, aPort: number, b: number, bPort: number, budget: number, path: string,
    ...positions: [panel: number, place: number][],
  ][];
  groups: [fabric: string, index: number, title: string, members: number[]][];
  marks: [kind: string, level: Level, message: string, devices: string[], cables: string[], ...racks: string[]][];
}
type PortRow = [label: string, ibPorts: number[], hca?: string, netdev?: string, pci?: string, gpu?: number | null];

// The plan. Lengths are in meters.

interface Hall {
  name: string;
  trayHeight: number;
  crossTrays: number[];
  exit: number | null;
  racks: Rack[];
}

interface Rack {
  name: string;
  x: number;
  y: number;
  units: number;
  width: number;
  depth: number;
  limitKw: number;
  drawKw: number;
  assumed: boolean;
  hall: Hall;
  fromTop: boolean;
  devices: Device[];
  spots: { name: string; u: number; units: number }[];
  bundles: Bundle[];
  equipment: readonly { u: number; units: number; kind: string; text: string }[];
  unseen: readonly string[];
}

type PortSpec = { label: string; ibPorts: number[]; hca?: string; netdev?: string; pci?: string; gpu?: number | null };
type Cage = { label: string; ports: PortSpec[] };
type Model = { title: string; units: number; rows: number; byColumn: boolean; evenReversed: boolean; cages: Cage[] };

interface Device {
  name: string;
  role: Role;
  host: boolean;
  fabric: string;
  model: Model;
  rack: Rack;
  u: number;
  face: string;
  part: string;
  rail: number | null;
  ip: string;
  barred: [label: string, why: string][];
  enclosure?: string;
  slot?: number;
  ends: End[];
}

type MeasuredRun = { ends: string[]; length: number; exact: boolean; isDuct: boolean; share: number | null };
type TrayPath = { a: Rack; b: Rack; turnX: number };
type LoadedPath = TrayPath & { cables: Cable[] };
type Loom = { name: string; rack: string; side: string; bundle: Bundle; cables: Cable[] };

interface Bundle {
  name: string;
  order: number;
  a: Rack;
  b: Rack;
  medium: string;
  way: (MeasuredRun | TrayPath)[];
  cables: Cable[];
  looms: Loom[];
}

type Leg = { number: number; a: Device; aPort: string; b: Device; bPort: string };

interface Cable {
  name: string;
  /** The customer's, or empty. */
  number: string;
  type: { kind: string; medium: string; part: string; length: number };
  run: { sum: string; assumed: boolean; length: number };
  bundle: Bundle;
  loom: Loom | undefined;
  links: readonly Link[];
  legs: Leg[];
  spareLegs: readonly number[];
  record: Recorded | undefined;
}

type Port = { label: string; cage: string; ibPort?: number; hca?: string; module?: string };
type End = { link: Link; device: Device; port: Port; far: End };

interface Link {
  type: { fabric: string; tier: string; speed: string; gbps: number; medium: string; rail: number | null };
  budget: { length: number; reach: number; loss: number; limit: number; grade: string } | undefined;
  a: End;
  b: End;
  panels: readonly End[];
  hops: readonly { name: string; cable: Cable }[];
}

type Group = { fabric: string; index: number; title: string; members: Device[] };
/** Where a box of a picture is drawn. */
type Place = { key: number; x: number; y: number; wide: number; high: number; upright: boolean };

/** A change or a fault. */
interface Mark {
  kind: string;
  level: Level;
  message: string;
  deviceNames: string[];
  cableNames: string[];
  rackNames: string[];
  onLinks: boolean;
}
/** A string is a port without a link. */
type Markable = Device | Rack | End | Cable | string;

// The work on the floor.

type Details = { part: string; serial: string; note: string };
type Recorded = Details & { state: State; by: string; date: string; loss?: number | null; remarks?: string[]; faults?: string[] };
type Entry = Details & { cable: string; state: State; by: string; date: string };

/** What one press or scan did. All but `key` is stored under that key, as JSON. */
interface Action {
  key: string;
  order: number;
  /** The issue's stamp, or a name for the draft. */
  edition: string;
  issue: string;
  exported: boolean;
  entries: Entry[];
}
type Held = { entry: Entry; action: Action };

// Finding and returning.

type SocketPort = { label: string; ib?: number; end?: End };

interface Hit {
  kind: string;
  name: string;
  about: string;
  route: string[];
  exact: boolean;
  /** The query is this port's IB number. */
  ib?: boolean;
  cable?: Cable;
}

/** How far down a view was, the link that led away from it, and the length of each of its lists. */
type Bookmark = { y: number; href: string | null | undefined; nth: number; top: number; rows: number[] };

/** Only some browsers have it. */
declare class BarcodeDetector {
  constructor(options: { formats: string[] });
  static getSupportedFormats(): Promise<string[]>;
  detect(source: HTMLVideoElement): Promise<{ rawValue: string }[]>;
}
