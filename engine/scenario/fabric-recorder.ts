import { encodeLane, type LaneFrames, type LaneState } from '../core/lane-frames.ts';
import { psPerByte } from '../core/time.ts';
import type { Network } from '../fabric/network.ts';
import type { Port } from '../fabric/port.ts';
import { PRIORITIES } from '../fabric/priorities.ts';
import { Switch } from '../fabric/switch.ts';
import { Nic } from '../nic/nic.ts';
import { FRAME_GAP_BYTES } from '../wire/framing.ts';
import type { Layout } from './layouts.ts';

export interface FabricFrames extends LaneFrames {
  layout: Layout;
}

export interface FabricRecorderOptions {
  /** The shortest frame. It doubles whenever there would be more than `maxFrames`. */
  periodPs: number;
  /** Default 100. A large fabric gets fewer. */
  maxFrames?: number;
  /** When to begin, if not now. */
  fromPs?: number;
  /** The links to record, in this order. Default: all of them. */
  layout?: Layout;
}

/** Lanes times frames. */
const MAX_CELLS = 500_000;
/** A snapshot holds these for each lane. All but the queue and the link's state only ever grow. */
const [BUSY_PS, QUEUE_BYTES, PAUSED_PS, MARKS, CNPS, DROPS, IS_DOWN, FIELDS] = [0, 1, 2, 3, 4, 5, 6, 7];

export function layoutOf({ nodes }: Network): Layout {
  return {
    nodes: nodes.map((node) => ({ name: node.name, kind: node instanceof Switch ? 'switch' : 'host' })),
    links: nodes.flatMap(({ id, ports }) =>
      ports.filter(({ peer }) => id < peer.id).map(({ peer }) => ({ a: id, b: peer.id })),
    ),
  };
}

/** The port that sends on each lane. */
export function lanePorts(network: Network, { nodes, links }: Layout): Port[] {
  const byName = new Map(network.nodes.map((node) => [node.name, node]));
  const taken = new Set<Port>();
  return links.flatMap(({ a, b }) => {
    const [from = '', to] = [nodes[a]?.name, nodes[b]?.name];
    const port = byName.get(from)?.ports.find((port) => port.peer.name === to && !taken.has(port));
    if (!port) throw new RangeError(`The network has no link from ${from} to ${to}.`);
    taken.add(port).add(port.far);
    return [port, port.far];
  });
}

/** What waits to leave by a port, at all priorities. A NIC makes packets as it needs them, and so has no queue. */
export function queuedBytes({ prioritiesInUse }: Port): number {
  let bytes = 0;
  for (const queue of prioritiesInUse) bytes += queue.bytes;
  return bytes;
}

function cnpsOn({ node, peer }: Port): number {
  if (node instanceof Nic) return node.congestionCounters.np_cnp_sent;
  return peer instanceof Nic ? peer.congestionCounters.rp_cnp_handled : 0;
}

/** `atPs` may be earlier in a quiet spell, so a pause that is under way is counted only up to then. */
function pausedUpToPs(port: Port, atPs: number): number {
  const { pfc, prioritiesInUse, sim } = port;
  let pausedPs = 0;
  for (const counters of prioritiesInUse) pausedPs += counters.pausedPs;
  for (let priority = 0; port.pausedMask !== 0 && priority < PRIORITIES; priority++) {
    if (pfc && port.isPaused(priority)) pausedPs += pfc.pausedForPs(priority) + atPs - sim.nowPs;
  }
  return pausedPs;
}

function writeLane(values: Float64Array, at: number, port: Port, atPs: number): void {
  const { counters, link, far } = port;
  const wireBytes = counters.sentBytes + counters.sentPackets * (link.gapBytes ?? FRAME_GAP_BYTES);
  let marks = 0;
  let drops = counters.discards + far.counters.crcErrors;
  for (const { marked } of port.prioritiesInUse) marks += marked;
  for (const { ingressDiscards } of far.prioritiesInUse) drops += ingressDiscards;
  values[at + BUSY_PS] = wireBytes * psPerByte(link.rateBps);
  values[at + QUEUE_BYTES] = queuedBytes(port);
  values[at + PAUSED_PS] = pausedUpToPs(port, atPs);
  values[at + MARKS] = marks;
  values[at + CNPS] = cnpsOn(port);
  values[at + DROPS] = drops;
  values[at + IS_DOWN] = Number(!port.isUp);
}

function snapshotOf(ports: readonly Port[], atPs: number): Float64Array {
  const values = new Float64Array(ports.length * FIELDS);
  for (let lane = 0; lane < ports.length; lane++) writeLane(values, lane * FIELDS, ports[lane] as Port, atPs);
  return values;
}

function stateBetween(before: Float64Array, after: Float64Array, lane: number, spanPs: number): LaneState {
  const now = (field: number): number => after[lane * FIELDS + field] as number;
  const rise = (field: number): number => now(field) - (before[lane * FIELDS + field] as number);
  return {
    load: rise(BUSY_PS) / spanPs,
    queueBytes: now(QUEUE_BYTES),
    paused: rise(PAUSED_PS) / spanPs,
    marking: rise(MARKS) > 0,
    notifying: rise(CNPS) > 0,
    dropping: rise(DROPS) > 0,
    down: now(IS_DOWN) === 1,
  };
}

/** Samples every link for `FabricMap`. Make it once the network is wired and before the run. It changes no result. */
export class FabricRecorder {
  private readonly network: Network;
  private readonly layout: Layout;
  private readonly ports: Port[];
  private readonly maxFrames: number;
  private readonly fromPs: number;
  private periodPs: number;
  private snapshots: Float64Array[] = [];

  constructor(network: Network, options: FabricRecorderOptions) {
    const { sim } = network;
    const { periodPs, maxFrames = 100, fromPs = sim.nowPs, layout = layoutOf(network) } = options;
    this.network = network;
    this.layout = {
      nodes: layout.nodes.map(({ name, kind }) => ({ name, kind })),
      links: layout.links.map(({ a, b }) => ({ a, b })),
    };
    this.ports = lanePorts(network, layout);
    this.maxFrames = Math.max(4, Math.min(maxFrames, Math.floor(MAX_CELLS / this.ports.length)));
    this.periodPs = periodPs;
    this.fromPs = sim.nowPs + Math.max(0, Math.floor((fromPs - sim.nowPs) / periodPs)) * periodPs;
    sim.every(periodPs, (timePs) => this.observe(timePs));
  }

  /** Up to the present. */
  frames(): FabricFrames {
    const { layout, fromPs, periodPs, ports } = this;
    const lastSpanPs = this.network.sim.nowPs - (this.duePs - periodPs);
    const isOpen = lastSpanPs > 0 || this.snapshots.length === 0;
    const snapshots = isOpen ? [...this.snapshots, snapshotOf(ports, this.network.sim.nowPs)] : this.snapshots;
    let peakBytes = 0;
    for (const values of snapshots) {
      for (let at = QUEUE_BYTES; at < values.length; at += FIELDS)
        peakBytes = Math.max(peakBytes, values[at] as number);
    }
    const lanes = ports.map((_port, lane) => {
      const states = snapshots.map((after, frame) => {
        const spanPs = frame === this.snapshots.length && lastSpanPs > 0 ? lastSpanPs : periodPs;
        return stateBetween(snapshots[frame - 1] ?? after, after, lane, spanPs);
      });
      return encodeLane(states, peakBytes);
    });
    return { layout, fromPs, periodPs, count: snapshots.length, peakBytes, lanes };
  }

  private get duePs(): number {
    return this.fromPs + this.snapshots.length * this.periodPs;
  }

  /** The sampler skips quiet periods, so several frames may be due. */
  private observe(timePs: number): void {
    while (this.duePs <= timePs) {
      this.snapshots.push(snapshotOf(this.ports, this.duePs));
      if (this.snapshots.length < this.maxFrames) continue;
      this.snapshots = this.snapshots.filter((_values, index) => index % 2 === 0);
      this.periodPs *= 2;
    }
  }
}
