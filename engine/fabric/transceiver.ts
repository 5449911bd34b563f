import type { Target } from '../core/agenda.ts';
import type { Simulation } from '../core/simulation.ts';
import type { Descriptor, Descriptors } from '../wire/descriptors.ts';
import type { PacketPool } from '../wire/packet-pool.ts';
import type { Hazards } from './hazards.ts';
import type { LineClock } from './line-clock.ts';
import type { Network } from './network.ts';
import type { Pfc } from './pfc.ts';
import { ALL_PRIORITIES, PriorityCounters } from './priorities.ts';
import type { Switch } from './switch.ts';

/** What a port asks for its next packet, each time the link is free. */
export interface Feeder {
  /** Zero if it has none. */
  takeNext(): Descriptor;
  /** False promises that the feeder will call `kick` when it next has something. */
  hasPackets(): boolean;
}

/** A host's adapter that takes its arrivals as descriptors. */
export interface Terminal {
  arrive(descriptor: Descriptor, frameBytes: number): void;
}

const NONE = 0;
/** An event's argument is a frame that arrives, or this plus the frame that is likely to leave next. */
const LINK_FREE = 1;

/** The part of a `Port` that every frame passes through. It sends frames one after another, and hands on those that come. */
export abstract class Transceiver implements Target {
  /** An event will tell it that the link is free, or it is choosing a packet. */
  private isBusy = false;
  protected freeAtPs = Number.NEGATIVE_INFINITY;
  /** The priorities that the other end has paused. The feeder must hold them back. */
  pausedMask = 0;
  /** The priorities that this end is asking the other to hold, and whether a PFC frame waits. `pfc` keeps both. */
  askingMask = 0;
  hasPfcFrame = false;
  /** Whether its node may `transmit` while it `isIdle`, without going through the feeder. */
  mayBypass = false;
  /** Its place among its node's ports. */
  index = 0;
  sentPackets = 0;
  sentBytes = 0;
  receivedPackets = 0;
  receivedBytes = 0;
  /** No frame up to these sizes need be put to `discardsOnSending` or `discardsOnArrival`. */
  protected sendsUpToBytes = 0;
  protected maxFrameBytes = 0;
  /** Of the direction that ends here. */
  protected inbound: Hazards | null = null;
  /** The Ethernet switch or the NIC that has it. Any other node is given whole packets, by `accept`. */
  hub: Switch | null = null;
  terminal: Terminal | null = null;
  /** The simulation's numbers for this end and the other. */
  protected id = 0;
  protected farId = 0;
  /** The priority last asked for, which is nearly always the next as well. */
  private recentPriority = 0;
  declare private recentCounters: PriorityCounters;
  declare readonly sim: Simulation;
  declare private readonly descriptors: Descriptors;
  declare protected readonly flightPs: number;
  declare protected clock: LineClock;
  declare private readonly feeder: Feeder;
  declare protected readonly pool: PacketPool;
  /** Null where no priority is lossless: such a port counts pause frames, and ignores them. */
  declare pfc: Pfc | null;
  /** The counters that it has needed so far. Any others would be all zeros. */
  declare readonly prioritiesInUse: PriorityCounters[];
  declare private allCounters: readonly PriorityCounters[] | null;

  constructor({ sim, pool }: Network, feeder: Feeder, flightPs: number, clock: LineClock) {
    this.id = sim.register(this);
    this.recentCounters = new PriorityCounters(pool, 0);
    this.sim = sim;
    this.descriptors = pool.descriptors;
    this.flightPs = flightPs;
    this.clock = clock;
    this.feeder = feeder;
    this.pool = pool;
    this.pfc = null;
    this.prioritiesInUse = [this.recentCounters];
    this.allCounters = null;
  }

  /** True while a frame is leaving. */
  get isSending(): boolean {
    return this.sim.nowPs < this.freeAtPs;
  }

  /** Whether a packet of any priority could leave at once. Nothing is then waiting. */
  get isIdle(): boolean {
    return !this.isBusy && this.pausedMask === 0 && this.sim.nowPs >= this.freeAtPs;
  }

  /** By priority. They mean nothing on InfiniBand, which has lanes. */
  get priorities(): readonly PriorityCounters[] {
    this.allCounters ??= ALL_PRIORITIES.map((priority) => this.lookUpCounters(priority));
    return this.allCounters;
  }

  isAsking(priority: number): boolean {
    return (this.askingMask & (1 << priority)) !== 0;
  }

  isPaused(priority: number): boolean {
    return (this.pausedMask & (1 << priority)) !== 0;
  }

  countersOf(priority: number): PriorityCounters {
    return priority === this.recentPriority ? this.recentCounters : this.lookUpCounters(priority);
  }

  /** `countersOf`, for setting a port up. Kept apart, so that V8 sees how seldom `countersOf` needs it. */
  lookUpCounters(priority: number): PriorityCounters {
    const used = this.prioritiesInUse;
    let at = 0;
    while (at < used.length && (used[at] as PriorityCounters).priority !== priority) at++;
    if (at === used.length) used.push(new PriorityCounters(this.pool, priority));
    this.recentPriority = priority;
    this.recentCounters = used[at] as PriorityCounters;
    return this.recentCounters;
  }

  /** Sends the feeder's next packet as soon as the link is free. */
  kick(): void {
    if (this.isBusy) return;
    // The feeder may kick again while it makes a packet.
    this.isBusy = true;
    if (this.sim.nowPs < this.freeAtPs) {
      this.awaitFreeLink();
      return;
    }
    const descriptor = this.hasPfcFrame ? (this.pfc as Pfc).nextFrame() : this.feeder.takeNext();
    const durationPs = descriptor === NONE ? 0 : this.transmit(descriptor, this.descriptors.frameBytes(descriptor));
    // An idle link needs no event to mark the end of its packet.
    if (descriptor === NONE || !(this.hasPfcFrame || this.feeder.hasPackets())) this.isBusy = false;
    else this.sim.fireIn(durationPs, this.id, this.recentCounters.head | LINK_FREE);
  }

  /** Puts a frame on a link that is free, and returns how long it takes to leave. */
  transmit(descriptor: Descriptor, frameBytes: number): number {
    const { sim } = this;
    const durationPs = this.frameDurationPs(frameBytes);
    // A discarded packet takes its time too, or a sender would empty itself in an instant.
    this.freeAtPs = sim.nowPs + durationPs;
    if (frameBytes > this.sendsUpToBytes && this.discardsOnSending(descriptor)) return durationPs;
    this.sentPackets++;
    this.sentBytes += frameBytes;
    sim.fireIn(durationPs + this.flightPs, this.farId, descriptor);
    return durationPs;
  }

  /** The link is free again; or a frame's last bit has come, and the node's latency has passed. */
  fire(argument: number): void {
    if ((argument & LINK_FREE) !== 0) {
      this.isBusy = false;
      this.kick();
    } else if (this.inbound === null) {
      this.receive(argument);
    } else {
      this.receiveWithHazards(argument, this.inbound);
    }
  }

  protected receive(descriptor: Descriptor): void {
    const { descriptors } = this;
    const frameBytes = descriptors.frameBytes(descriptor);
    if (frameBytes > this.maxFrameBytes && this.discardsOnArrival(descriptor)) return;
    this.receivedPackets++;
    this.receivedBytes += frameBytes;
    if (descriptors.isPfc(descriptor)) this.acceptPfc(descriptor);
    else if (this.hub !== null) this.hub.arrive(descriptor, frameBytes, this);
    else if (this.terminal !== null) this.terminal.arrive(descriptor, frameBytes);
    else this.accept(descriptor);
  }

  protected frameDurationPs(frameBytes: number): number {
    return this.clock.frameTimePs(frameBytes);
  }

  /** Both drop the frame if there is a reason to. */
  protected abstract discardsOnSending(descriptor: Descriptor): boolean;
  protected abstract discardsOnArrival(descriptor: Descriptor): boolean;
  protected abstract receiveWithHazards(descriptor: Descriptor, hazards: Hazards): void;
  /** A good frame has arrived. */
  protected abstract accept(descriptor: Descriptor): void;
  protected abstract acceptPfc(descriptor: Descriptor): void;

  private awaitFreeLink(): void {
    this.sim.schedule(Math.max(this.sim.nowPs, Math.floor(this.freeAtPs)), Transceiver.linkFreed, this, null);
  }

  private static linkFreed(end: Transceiver): void {
    end.isBusy = false;
    end.kick();
  }
}
