import type { Target } from '../core/agenda.ts';
import type { Simulation } from '../core/simulation.ts';
import type { Descriptor, Descriptors } from '../wire/descriptors.ts';
import { CountedPort } from './counted-port.ts';
import type { Hazards } from './hazards.ts';
import type { LineClock } from './line-clock.ts';
import type { Network } from './network.ts';
import type { Pfc } from './pfc.ts';
import { ACCOUNT, EVENT, PORT, QUEUE } from './registers.ts';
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

const { FREE_AT_PS, IS_BUSY } = PORT;
const { LINK_FREE } = EVENT;
const NONE = 0;

function withBit(mask: number, bit: number, isSet: boolean): number {
  return isSet ? mask | (1 << bit) : mask & ~(1 << bit);
}

/** The part of a `Port` that every frame passes through. It sends frames one after another, and hands on those that come. */
export abstract class Transceiver extends CountedPort implements Target {
  private paused = 0;
  private hasPfcFrame = false;
  private isPlain = false;
  /** No frame up to these sizes need be put to `discardsOnSending` or `discardsOnArrival`. */
  protected sendsUpToBytes = 0;
  protected maxFrameBytes = 0;
  /** Of the direction that ends here. */
  protected inbound: Hazards | null = null;
  /** The Ethernet switch or the NIC that has it. Any other node is given whole packets, by `accept`. */
  hub: Switch | null = null;
  terminal: Terminal | null = null;
  /** The simulation's numbers for this end and the other. */
  id = 0;
  farId = 0;
  /** Its row in the registers. */
  declare readonly row: number;
  declare readonly sim: Simulation;
  declare private readonly descriptors: Descriptors;
  declare readonly flightPs: number;
  declare protected clock: LineClock;
  declare private readonly feeder: Feeder;
  /** Its place among its node's ports. */
  declare index: number;
  /** The priorities that this end is asking the other to hold. */
  declare private askingMask: number;
  /** Null where no priority is lossless: such a port counts pause frames, and ignores them. */
  declare pfc: Pfc | null;

  constructor({ sim, pool, registers }: Network, feeder: Feeder, flightPs: number, clock: LineClock) {
    super(registers, pool);
    this.id = sim.register(this);
    this.row = registers.addRow();
    this.sim = sim;
    this.descriptors = pool.descriptors;
    this.flightPs = flightPs;
    this.clock = clock;
    this.feeder = feeder;
    this.index = 0;
    this.askingMask = 0;
    this.pfc = null;
    this.freeAtPs = Number.NEGATIVE_INFINITY;
  }

  /** The priorities that the other end has paused. The feeder must hold them back. */
  get pausedMask(): number {
    return this.paused;
  }

  /** Whether its node may send a packet without going through the feeder. */
  get mayBypass(): boolean {
    return this.isPlain;
  }

  set mayBypass(may: boolean) {
    this.isPlain = may;
    this.settleFastPath();
  }

  /** True while a frame is leaving. */
  get isSending(): boolean {
    return this.sim.nowPs < this.freeAtPs;
  }

  /** Whether a packet of any priority could leave at once. Nothing is then waiting. */
  get isIdle(): boolean {
    const { row } = this;
    const { cells } = this.registers;
    return cells[row | IS_BUSY] === 0 && this.paused === 0 && this.sim.nowPs >= (cells[row | FREE_AT_PS] as number);
  }

  isAsking(priority: number): boolean {
    return (this.askingMask & (1 << priority)) !== 0;
  }

  isPaused(priority: number): boolean {
    return (this.paused & (1 << priority)) !== 0;
  }

  /** These three are for `pfc`. */
  setAsking(priority: number, isAsking: boolean): void {
    this.askingMask = withBit(this.askingMask, priority, isAsking);
    this.settleFastPath();
  }

  setPaused(priority: number, isPaused: boolean): void {
    this.paused = withBit(this.paused, priority, isPaused);
    this.settleFastPath();
  }

  setHasPfcFrame(hasPfcFrame: boolean): void {
    this.hasPfcFrame = hasPfcFrame;
    this.settleFastPath();
  }

  /** Sends the feeder's next packet as soon as the link is free. */
  kick(): void {
    if (this.registers.cells[this.row | IS_BUSY] === 0) this.sendNext();
  }

  /** Puts a frame on a link that is free, and returns how long it takes to leave. */
  transmit(descriptor: Descriptor, frameBytes: number): number {
    const { sim } = this;
    const durationPs = this.frameDurationPs(frameBytes);
    // A discarded packet takes its time too, or a sender would empty itself in an instant.
    this.registers.cells[this.row | FREE_AT_PS] = sim.nowPs + durationPs;
    if (frameBytes > this.sendsUpToBytes && this.discardsOnSending(descriptor)) return durationPs;
    this.countSent(frameBytes, 1);
    sim.fireIn(durationPs + this.flightPs, this.farId, descriptor);
    return durationPs;
  }

  /** The link is free again; or a frame's last bit has come, and the node's latency has passed. */
  fire(argument: number): void {
    if ((argument & LINK_FREE) !== 0) this.sendNext();
    else if (this.inbound === null) this.receive(argument);
    else this.receiveWithHazards(argument, this.inbound);
  }

  frameDurationPs(frameBytes: number): number {
    return this.clock.frameTimePs(frameBytes);
  }

  /** When the last frame that it began to send will have left. */
  protected get freeAtPs(): number {
    return this.registers.cells[this.row | FREE_AT_PS] as number;
  }

  protected set freeAtPs(timePs: number) {
    this.registers.cells[this.row | FREE_AT_PS] = timePs;
  }

  protected receive(descriptor: Descriptor): void {
    const { descriptors } = this;
    const frameBytes = descriptors.frameBytes(descriptor);
    if (frameBytes > this.maxFrameBytes && this.discardsOnArrival(descriptor)) return;
    this.countReceived(frameBytes, 1);
    if (descriptors.isPfc(descriptor)) this.acceptPfc(descriptor);
    else if (this.terminal !== null) this.terminal.arrive(descriptor, frameBytes);
    else if (this.hub !== null) this.hub.arrive(descriptor, frameBytes, this);
    else this.accept(descriptor);
  }

  /** It must follow each change to a field that it reads. */
  protected settleFastPath(): void {
    const { cells } = this.registers;
    const maySend = this.isPlain && this.paused === 0 && !this.hasPfcFrame;
    for (const { account, row, priority } of this.prioritiesInUse) {
      const mayTake = this.inbound === null && !this.isAsking(priority);
      cells[account.row | ACCOUNT.TAKES_UP_TO] = mayTake ? this.maxFrameBytes : 0;
      cells[row | QUEUE.SENDS_UP_TO] = maySend ? this.sendsUpToBytes : 0;
    }
  }

  /** Both drop the frame if there is a reason to. */
  protected abstract discardsOnSending(descriptor: Descriptor): boolean;
  protected abstract discardsOnArrival(descriptor: Descriptor): boolean;
  protected abstract receiveWithHazards(descriptor: Descriptor, hazards: Hazards): void;
  /** A good frame has arrived. */
  protected abstract accept(descriptor: Descriptor): void;
  protected abstract acceptPfc(descriptor: Descriptor): void;

  private sendNext(): void {
    const { sim, row } = this;
    const { cells } = this.registers;
    // The feeder may kick again while it makes a packet.
    cells[row | IS_BUSY] = 1;
    if (sim.nowPs < (cells[row | FREE_AT_PS] as number)) {
      sim.fireAt(this.freeAtPs, this.id, LINK_FREE);
      return;
    }
    const descriptor = this.hasPfcFrame ? (this.pfc as Pfc).nextFrame() : this.feeder.takeNext();
    const durationPs = descriptor === NONE ? 0 : this.transmit(descriptor, this.descriptors.frameBytes(descriptor));
    // An idle link needs no event to mark the end of its packet.
    if (descriptor === NONE || !(this.hasPfcFrame || this.feeder.hasPackets())) cells[row | IS_BUSY] = 0;
    else sim.fireIn(durationPs, this.id, LINK_FREE);
  }
}
