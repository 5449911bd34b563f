import { formatTime, NS, type Run, shapes, slot, type TraceEvent, US } from 'linerate/lab';
import { formatCount } from '../../engine/core/format.ts';
import { mix } from '../../engine/core/hash.ts';
import { GBPS } from '../../engine/core/time.ts';
import { type Balancer, flowHash } from '../../engine/fabric/balancer.ts';
import type { PriorityCounters } from '../../engine/fabric/priority-counters.ts';
import type { SwitchPort } from '../../engine/fabric/switch-port.ts';
import { ROCE_PRIORITY } from '../../engine/scenario/lossless.ts';
import type { Packet } from '../../engine/wire/packet.ts';
import { MOVED, PLACED } from './events.ts';
import type { Uplink } from './given.d.ts';

/** A flow that sent this recently is certainly still running, and one silent for `IDLE_PS` has certainly stopped. */
const BUSY_PS = 1 * US;
const IDLE_PS = 3 * US;

/** A decision of the student's, in words, for a check to quote. */
export interface Decision {
  words: string;
  event: Pick<TraceEvent, 'id' | 'timePs'>;
}

interface Flow {
  uplink: number;
  seenPs: number;
  /** The uplink's `sentBytes` once the flow's latest packet has left. */
  mark: number;
}

export function uplinkOf({ port, queues }: SwitchPort): Uplink {
  return {
    rateGbps: port.link.rateBps / GBPS,
    queuedBytes: (queues[ROCE_PRIORITY] as PriorityCounters).bytes,
    sentBytes: (port.priorities[ROCE_PRIORITY] as PriorityCounters).sentBytes,
  };
}

/** Asks the student's `choose` about each packet, and notes the decisions that a failure may need to name. */
export class StudentBalancer implements Balancer {
  /** Packets that were sent more than once. */
  repeats = 0;
  moves = 0;
  /** The first time that a flow was put on a busy uplink while a good one stood idle. */
  collision: Decision | null = null;
  /** The first time that a flow was put on the slow path. */
  ontoSlow: Decision | null = null;
  /** By receiver, QP and PSN: the moves, under the first packet that took the new path. */
  private readonly movesByPacket = new Map<string, Decision>();
  private readonly flows = new Map<number, Flow>();
  /** When each uplink was last given a packet. */
  private readonly givenPs = new Map<number, number>();
  private calledPs: number | null = null;
  /** The latest long time without a call. */
  private silence: { fromPs: number; toPs: number } | null = null;
  private readonly run: Run;
  private readonly ports: readonly SwitchPort[];
  private readonly traits: { anyOrder: boolean; slow: number | null };
  private readonly student: { choose(...args: unknown[]): number; cause(): number };
  private readonly salt: number;

  constructor(run: Run, ports: readonly SwitchPort[], traits: { anyOrder: boolean; slow: number | null }) {
    this.run = run;
    this.ports = ports;
    this.traits = traits;
    this.student = slot(run, 'leaf0', { choose: shapes.wholeNumber(ports.length - 1) });
    this.salt = run.sim.random('flow-ids').word();
  }

  choose(packet: Packet, choices: readonly number[]): number {
    const { nowPs } = this.run.sim;
    const id = mix(flowHash(this.salt, packet) ^ packet.destQp) >>> 2;
    const uplinks = this.ports.map(uplinkOf);
    const given = { flow: id, bytes: packet.frameBytes, nowNs: Math.floor(nowPs / NS), anyOrder: this.traits.anyOrder };
    const uplink = this.student.choose(given, uplinks);
    if (packet.retransmission) this.repeats++;
    if (this.calledPs !== null && nowPs - this.calledPs > IDLE_PS)
      this.silence = { fromPs: this.calledPs, toPs: nowPs };
    this.calledPs = nowPs;
    if (!this.traits.anyOrder) this.note(id, packet, uplink, uplinks);
    const { sentBytes, queuedBytes } = uplinks[uplink] as Uplink;
    this.flows.set(id, { uplink, seenPs: nowPs, mark: sentBytes + queuedBytes + packet.frameBytes });
    this.givenPs.set(uplink, nowPs);
    return choices[uplink] as number;
  }

  /** The move that sent this packet ahead of its predecessor. */
  moveOf(receiver: number, destQp: number | null, psn: number | null): Decision | undefined {
    return this.movesByPacket.get(`${receiver}/${destQp}/${psn}`);
  }

  private note(id: number, packet: Packet, uplink: number, uplinks: Uplink[]): void {
    const { sim } = this.run;
    const last = this.flows.get(id);
    const resumes = last === undefined || sim.nowPs - last.seenPs > IDLE_PS;
    if (last?.uplink === uplink && !resumes) return;
    const cause = this.student.cause();
    let event = cause;
    if (last === undefined) event = sim.trace.emit(PLACED, 'leaf0', cause, { flow: id, uplink });
    else if (last.uplink !== uplink) {
      event = sim.trace.emit(MOVED, 'leaf0', cause, { flow: id, from: last.uplink, to: uplink });
    }
    const decision = (words: string): Decision => ({
      words: `at ${formatTime(sim.nowPs)} ${words}`,
      event: { id: event, timePs: sim.nowPs },
    });
    if (last !== undefined && last.uplink !== uplink) {
      this.moves++;
      const waitingBytes = last.mark - (uplinks[last.uplink] as Uplink).sentBytes;
      const previous =
        waitingBytes > 0
          ? `was still in the queue, with ${formatCount(waitingBytes)} bytes to go`
          : 'had left the queue, but was still on its way';
      const words = `you moved flow ${id} from uplink ${last.uplink} to ${uplink}. Its previous packet had come ${formatTime(sim.nowPs - last.seenPs)} earlier, and ${previous}`;
      this.movesByPacket.set(`${packet.dst}/${packet.destQp}/${packet.psn}`, decision(words));
    }
    if (uplink === this.traits.slow) this.ontoSlow ??= decision(`flow ${id} took uplink ${uplink}, the slow path`);
    const idle = resumes ? this.idleInsteadOf(id, uplink, uplinks) : -1;
    if (idle >= 0) {
      this.collision ??= decision(`flow ${id} joined another on uplink ${uplink}, while ${this.idleness(idle)}`);
    }
  }

  private idleness(uplink: number): string {
    const { nowPs } = this.run.sim;
    const givenPs = this.givenPs.get(uplink);
    if (givenPs === undefined) return `uplink ${uplink} had never been used`;
    const words = `uplink ${uplink} stood idle: its queue was empty, and it had been given nothing for ${formatTime(nowPs - givenPs, 3)}`;
    if (this.silence === null || nowPs - this.silence.toPs > IDLE_PS) return words;
    const { fromPs, toPs } = this.silence;
    return `${words}. The rack was silent from ${formatTime(fromPs)} to ${formatTime(toPs)}, so \`choose\` was not called, and packets left unseen`;
  }

  /** If another flow is running on `uplink`: a good uplink that nobody is using. Otherwise -1. */
  private idleInsteadOf(id: number, uplink: number, uplinks: Uplink[]): number {
    const { nowPs } = this.run.sim;
    const usedWithin = (index: number, spanPs: number): boolean =>
      [...this.flows].some(([other, flow]) => other !== id && flow.uplink === index && nowPs - flow.seenPs < spanPs);
    if (!usedWithin(uplink, BUSY_PS)) return -1;
    return uplinks.findIndex(
      ({ queuedBytes }, index) => index !== this.traits.slow && queuedBytes === 0 && !usedWithin(index, IDLE_PS),
    );
  }
}
