/** A switch between traffic generators, with the student's marker in its ports, and a log of what became of each packet. */
import { type EventKind, NS, type Run, shapes, slot, US } from 'linerate/lab';
import { formatCount, hex } from '../../engine/core/format.ts';
import { GBPS } from '../../engine/core/time.ts';
import type { Account } from '../../engine/fabric/account.ts';
import { Network } from '../../engine/fabric/network.ts';
import type { PriorityCounters } from '../../engine/fabric/priority-counters.ts';
import { computeRoutes } from '../../engine/fabric/routing.ts';
import { Switch } from '../../engine/fabric/switch.ts';
import type { SwitchPort } from '../../engine/fabric/switch-port.ts';
import { Tester } from '../../engine/fabric/tester.ts';
import { LOSSLESS_QOS, ROCE_PRIORITY } from '../../engine/scenario/lossless.ts';
import type { Descriptor } from '../../engine/wire/descriptors.ts';
import type { Envelope } from '../../engine/wire/framing.ts';
import type { Packet } from '../../engine/wire/packet.ts';
import type { PacketPool } from '../../engine/wire/packet-pool.ts';
import type { Verdict } from '../../grader/lab.ts';
import type { Slot } from '../../grader/slot.ts';
import type { Config } from './given.d.ts';

export const FRAME_BYTES = 1000;
const SOURCE_BPS = 400 * GBPS;
const PLACE = 'switch';

const BYTE = shapes.wholeNumber(255);
const RESULTS = { start: shapes.anything, onEnqueue: shapes.orNull(BYTE), onDequeue: BYTE };

const REWRITTEN: EventKind<{ port: number; from: number; to: number; queueBytes: number }> = {
  name: 'marker.rewritten',
  sentence: ({ port, from, to, queueBytes }) =>
    `A packet for port ${port} goes from class ${hex(from)} to ${hex(to)}, with ${formatCount(queueBytes)} bytes queued.`,
};

/** What the switch held, apart from the packet itself, when the student was asked about it. */
export interface Sight {
  timePs: number;
  queueBytes: number;
  accountBytes: number;
  /** Where PFC would pause the packet's port. */
  limitBytes: number;
  /** What the student returned. */
  trafficClass: number | null;
  event: Verdict['event'];
}

export interface Journey {
  inPort: number;
  outPort: number;
  priority: number;
  /** As it reached the switch. */
  trafficClass: number;
  arrival: Sight;
  /** Null if it was dropped, or is still waiting. */
  departure: Sight | null;
}

class Source extends Tester {
  trafficClass = 0;

  override takeNext(): Descriptor {
    const descriptor = super.takeNext();
    if (descriptor === 0) return 0;
    const packet = this.network.pool.packetOf(descriptor);
    packet.envelope = { ...(packet.envelope as Envelope), trafficClass: this.trafficClass };
    return descriptor;
  }
}

export interface Train {
  from: number;
  /** The frames go to these ports in turn. */
  to: number[];
  startPs: number;
  gapPs: number;
  frames: number;
  classOf(index: number): number;
  frameBytes?: number;
}

export class Rig {
  readonly config: Config;
  readonly journeys: Journey[] = [];
  /** When the switch first paused a port. That ends the run. */
  pause: { port: number; timePs: number } | null = null;
  private readonly run: Run;
  private readonly hub: Switch;
  private readonly student: Slot<typeof RESULTS>;
  private readonly testers: Source[];
  private readonly pool: PacketPool;
  private readonly waiting = new Map<Descriptor, Journey>();

  /** The first ports have these rates, and `sources` more are fast enough never to be the bottleneck. */
  constructor(run: Run, config: Config, ratesBps: number[], sources: number) {
    const network = new Network(run.sim);
    const threshold = { alpha: config.pfcAlpha };
    const lossless = { reservedBytes: 0, threshold, headroomBytes: 100_000, resumeGapBytes: 3 * FRAME_BYTES };
    const buffer = { sharedBytes: config.poolBytes, lossy: { staticBytes: config.poolBytes }, lossless };
    this.run = run;
    this.config = config;
    this.pool = network.pool;
    this.hub = new Switch(network, PLACE, { latencyPs: 0, queueBytes: 0, qos: LOSSLESS_QOS, buffer });
    this.testers = [...ratesBps, ...Array<number>(sources).fill(SOURCE_BPS)].map((rateBps, port) => {
      const tester = new Source(network, `tester${port}`, { latencyPs: 0, lossless: [ROCE_PRIORITY] });
      network.connect(tester, this.hub, { rateBps, delayPs: 10 * NS, mtuBytes: 9216 });
      return tester;
    });
    computeRoutes(network);
    this.student = slot(run, PLACE, RESULTS);
    this.student.start(config);
    for (const port of this.hub.switchPorts) this.intercept(port);
  }

  /** How long a frame takes on a port. */
  slotPs(port: number): number {
    return (this.hub.switchPorts[port] as SwitchPort).port.frameTimePs(FRAME_BYTES, 8e12 / this.rateOf(port));
  }

  /** Returns when the next frame would have gone. */
  send({ from, to, startPs, gapPs, frames, classOf, frameBytes = FRAME_BYTES }: Train): number {
    const source = this.testers[from] as Source;
    for (let index = 0; index < frames; index++) {
      const trafficClass = classOf(index);
      const sink = this.testers[to[index % to.length] as number] as Source;
      this.run.sim.at(Math.round(startPs + index * gapPs), () => {
        source.trafficClass = trafficClass;
        source.send({ to: sink, priority: trafficClass >> 5, frameBytes, frames: 1 });
      });
    }
    return Math.round(startPs + frames * gapPs);
  }

  /** Plots a queue and what leaves it, and with `inPort` that port's way to a pause. */
  plot(outPort: number, priority: number, inPort?: number): void {
    const { run, config, journeys } = this;
    const levels = { Kmin: config.minBytes, Kmax: config.maxBytes };
    const lines = { queue: (): number => this.queueOf(outPort, priority).bytes };
    run.plot({ title: `Queue of port ${outPort}, priority ${priority}`, unit: 'bytes', everyPs: US, lines, levels });
    const marked = (): number => {
      const latest = journeys.filter((each) => each.outPort === outPort && each.departure).slice(-16);
      return latest.filter(({ departure }) => ((departure?.trafficClass ?? 0) & 3) === 3).length / 16;
    };
    run.plot({ title: 'CE, among the last 16 packets to leave it', unit: 'percent', everyPs: US, lines: { marked } });
    if (inPort === undefined) return;
    const account = (): number => this.accountOf(inPort, priority).bytes;
    const limit = (): number => Math.min(this.limitBytes(), 4 * config.maxBytes);
    run.plot({
      title: `Account of port ${inPort}`,
      unit: 'bytes',
      everyPs: US,
      lines: { account, 'its limit': limit },
    });
  }

  private rateOf(port: number): number {
    return (this.testers[port] as Source).port.link.rateBps;
  }

  private queueOf(port: number, priority: number): PriorityCounters {
    return (this.hub.switchPorts[port] as SwitchPort).queues[priority] as PriorityCounters;
  }

  private accountOf(port: number, priority: number): Account {
    return (this.hub.switchPorts[port] as SwitchPort).accounts[priority] as Account;
  }

  private limitBytes(): number {
    return this.hub.buffer.limitBytes({ alpha: this.config.pfcAlpha });
  }

  private intercept(port: SwitchPort): void {
    const [enqueue, takeNext] = [port.enqueue.bind(port), port.takeNext.bind(port)];
    const outPort = port.port.index;
    port.port.mayBypass = false;
    port.enqueue = (descriptor, queue): void => {
      const packet = this.pool.packetOf(descriptor);
      const { ingress: inPort, priority, envelope } = packet;
      const { trafficClass } = envelope as Envelope;
      const arrival = this.ask('onEnqueue', packet, outPort);
      const journey = { inPort, outPort, priority, trafficClass, arrival, departure: null };
      this.journeys.push(journey);
      this.notePause(inPort);
      if (arrival.trafficClass === null) {
        this.hub.free(descriptor, priority);
        port.discard(packet, 'the marker chose to');
      } else {
        this.waiting.set(descriptor, journey);
        enqueue(descriptor, queue);
      }
    };
    port.takeNext = (): Descriptor => {
      const descriptor = takeNext();
      const journey = this.waiting.get(descriptor);
      this.waiting.delete(descriptor);
      if (journey) journey.departure = this.ask('onDequeue', this.pool.packetOf(descriptor), outPort);
      return descriptor;
    };
  }

  private notePause(port: number): void {
    const { sim } = this.run;
    if (!this.hub.ports[port]?.pfc?.isAsking(ROCE_PRIORITY)) return;
    this.pause ??= { port, timePs: sim.nowPs };
    sim.halt();
  }

  private ask(entry: 'onEnqueue' | 'onDequeue', packet: Packet, outPort: number): Sight {
    const { student } = this;
    const { nowPs: timePs, trace } = this.run.sim;
    const { ingress: inPort, priority, frameBytes: bytes } = packet;
    const envelope = packet.envelope as Envelope;
    const from = envelope.trafficClass;
    const queueBytes = this.queueOf(outPort, priority).bytes;
    const to = student[entry]({ trafficClass: from, bytes, priority, inPort, outPort });
    let id = student.cause();
    if (to !== null && to !== from) {
      packet.envelope = { ...envelope, trafficClass: to };
      id = trace.emit(REWRITTEN, PLACE, id, { port: outPort, from, to, queueBytes });
    }
    const accountBytes = this.accountOf(inPort, priority).bytes;
    return { timePs, queueBytes, accountBytes, limitBytes: this.limitBytes(), trafficClass: to, event: { id, timePs } };
  }
}
