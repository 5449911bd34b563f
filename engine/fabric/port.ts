import { checkBetween } from '../core/checks.ts';
import { NO_EVENT } from '../core/trace.ts';
import type { Descriptor } from '../wire/descriptors.ts';
import { ethernetFrameBytes, tagBytes } from '../wire/framing.ts';
import type { Packet } from '../wire/packet.ts';
import { BitErrors, type FecCounters, fecModeOf } from './bit-errors.ts';
import { LINK_CHANGED } from './events.ts';
import { type FaultSpec, Faults } from './faults.ts';
import type { FecMode } from './fec.ts';
import { Hazards } from './hazards.ts';
import type { Network, Node } from './network.ts';
import type { PortCounters } from './port-counters.ts';
import { type Feeder, Transceiver } from './transceiver.ts';

export interface LinkSpec {
  /** After line encoding. */
  rateBps: number;
  /** Propagation delay: about 5 ns for each metre of cable. */
  delayPs: number;
  /** The MTU with which both ends start: 1500, or more with jumbo frames. */
  mtuBytes: number;
  /** Packets lost at random, in each direction. */
  lossPerMillion?: number;
  /** The share of bits that arrive wrong, before correction, in each direction. */
  bitErrorRate?: number;
  /** The code that corrects them: the usual one for the rate, unless given. */
  fec?: FecMode;
  /** The time between frames, where a model to be matched does not use Ethernet's 20 bytes. */
  gapBytes?: number;
  /** Cuts each frame's time down to a multiple of this, as a simulator with a coarser clock does. */
  tickPs?: number;
}

/** One end of a link: its settings, its state, and what becomes of the frames that cannot cross. */
export class Port extends Transceiver implements PortCounters {
  /** The switch or NIC that has this port, and the other end. `plugIn` sets them, with `index`. */
  node: Node;
  far: Port = this;
  readonly peer: Node;
  /** `setRate` replaces it. */
  link: LinkSpec;
  /** True while the cable is whole and both ends are enabled. */
  isUp = true;
  crcErrors = 0;
  oversize = 0;
  discards = 0;
  linkDowns = 0;
  protected readonly network: Network;
  private mtu = 0;
  private shutDown = false;
  private cut = false;

  constructor(network: Network, feeder: Feeder, peer: Node, link: LinkSpec) {
    super(network, feeder, link.delayPs + peer.latencyPs, network.clockOf(link));
    this.node = peer;
    this.peer = peer;
    this.link = link;
    this.network = network;
    this.mtuBytes = link.mtuBytes;
  }

  /** "switch/3" */
  get name(): string {
    return `${this.node.name}/${this.node.ports.indexOf(this)}`;
  }

  get counters(): PortCounters {
    return this;
  }

  /** This end's own. The other end may disagree, and a frame must fit both. */
  get mtuBytes(): number {
    return this.mtu;
  }

  set mtuBytes(bytes: number) {
    this.mtu = bytes;
    this.maxFrameBytes = this.frameBytesFor(bytes);
    this.settleSending();
  }

  /** The administrator's switch, as in `ip link set down`. */
  get enabled(): boolean {
    return !this.shutDown;
  }

  set enabled(enabled: boolean) {
    this.shutDown = !enabled;
    this.settle();
  }

  /** Chooses packets to lose on their way from this end. */
  set loses(rule: Hazards['loses']) {
    this.outbound.loses = rule;
  }

  /** Of the bits that this end sends, before correction. The other end counts the errors. */
  get bitErrorRate(): number {
    return this.far.inbound?.bitErrors?.bitErrorRate ?? 0;
  }

  set bitErrorRate(rate: number) {
    this.outbound.changeBitErrors(rate);
  }

  /** What this end's decoder has seen so far. Reading them changes no result. */
  get fecCounters(): FecCounters {
    return (this.inbound?.bitErrors ?? new BitErrors(this.far)).counters;
  }

  /** For `Network.connect`, once both ends exist. */
  plugIn(node: Node, far: Port): void {
    this.node = node;
    this.index = node.ports.indexOf(this);
    this.far = far;
    this.farId = far.id;
  }

  /** Runs the link at another rate from now on, in both directions, as when it has come up with fewer lanes. */
  setRate(rateBps: number): void {
    checkBetween('rateBps', rateBps, 1);
    this.registers.noteChange();
    for (const end of [this, this.far]) {
      // Its accounts must be open before the rate changes.
      end.outbound.changeBitErrors();
      end.link = { ...end.link, rateBps, fec: fecModeOf(end.link) };
      end.clock = this.network.clockOf(end.link);
      end.outbound.changeBitErrors();
    }
  }

  /** Gives the packets that this end sends these faults, in place of any that they had. Null mends it. */
  impair(spec: FaultSpec | null): void {
    this.outbound.faults = spec && new Faults(this.sim, this.name, spec);
  }

  /** Breaks the cable. Whatever is on it is lost, in both directions. */
  fail(): void {
    this.cut = this.far.cut = true;
    this.settle();
  }

  repair(): void {
    this.cut = this.far.cut = false;
    this.settle();
  }

  durationPs(packet: Packet): number {
    return this.frameDurationPs(packet.frameBytes);
  }

  /** How long a frame and its gap take, at the link's rate or at a slower one. */
  frameTimePs(frameBytes: number, psPerByte: number): number {
    return this.clock.frameTimeAt(frameBytes, psPerByte);
  }

  /** Whether every frame that fits may be sent. `settleSending` must follow each change. */
  protected get isOpen(): boolean {
    return this.isUp;
  }

  protected settleSending(): void {
    this.sendsUpToBytes = this.isOpen ? this.maxFrameBytes : -1;
    this.settleFastPath();
  }

  /** The longest frame that an MTU allows. */
  protected frameBytesFor(mtuBytes: number): number {
    return ethernetFrameBytes(mtuBytes);
  }

  /** A frame that is too long for both ends is sent, and the other end counts it. */
  protected whyNotSend(packet: Packet): string | null {
    if (!this.isUp) return `its link to ${this.peer.name} is down`;
    return !this.fits(packet) && this.far.fits(packet) ? this.whyTooLong(packet) : null;
  }

  protected discardsOnSending(descriptor: Descriptor): boolean {
    const packet = this.pool.packetOf(descriptor);
    const reason = this.whyNotSend(packet);
    if (reason === null) return false;
    this.discards++;
    this.lose(packet, this.node, reason);
    return true;
  }

  protected discardsOnArrival(descriptor: Descriptor): boolean {
    const packet = this.pool.packetOf(descriptor);
    if (this.fits(packet)) return false;
    this.oversize++;
    this.far.lose(packet, this.node, this.whyTooLong(packet));
    return true;
  }

  protected receiveWithHazards(descriptor: Descriptor, hazards: Hazards): void {
    const { sim } = this;
    const packet = this.pool.packetOf(descriptor);
    const reason = hazards.whyLost(packet);
    if (reason !== null) this.far.lose(packet, this.node, reason);
    else if (!hazards.faults?.reorders()) this.receive(descriptor);
    else sim.schedule(sim.nowPs + hazards.faults.drawDelayPs(), Port.receiveLate, this, descriptor);
  }

  protected accept(descriptor: Descriptor): void {
    this.node.receive(this.pool.packetOf(descriptor));
  }

  protected acceptPfc(descriptor: Descriptor): void {
    const frame = this.pool.packetOf(descriptor);
    const { priority, quanta } = frame;
    const event = this.network.announceArrival(frame, this.node);
    this.pool.release(frame);
    if (quanta > 0) this.countersOf(priority).pausesReceived++;
    this.pfc?.obey(priority, quanta, event);
  }

  /** A packet that this end took from its feeder will not be accepted at the other. */
  protected lose(packet: Packet, where: Node, reason: string): void {
    this.network.drop(packet, where, reason);
  }

  protected linkChanged(up: boolean): void {
    const { outbound } = this;
    this.isUp = up;
    this.settleSending();
    outbound.lostUntilPs = up ? Math.max(this.sim.nowPs, this.freeAtPs) + this.flightPs : Number.POSITIVE_INFINITY;
    if (!up) this.linkDowns++;
    outbound.changeBitErrors();
    this.sim.trace.emit(LINK_CHANGED, this.node.name, NO_EVENT, { peer: this.peer.name, up });
    this.node.portChanged?.();
  }

  private get outbound(): Hazards {
    this.far.inbound ??= new Hazards(this);
    this.far.settleFastPath();
    return this.far.inbound;
  }

  private settle(): void {
    const up = !this.cut && this.enabled && this.far.enabled;
    if (up === this.isUp) return;
    this.linkChanged(up);
    this.far.linkChanged(up);
    for (const { pfc } of [this, this.far]) {
      if (up) pfc?.askAgain();
      else pfc?.reset();
    }
  }

  private fits(packet: Packet): boolean {
    const overBytes = packet.frameBytes - this.maxFrameBytes;
    return overBytes <= 0 || overBytes <= tagBytes(packet.envelope);
  }

  private whyTooLong({ frameBytes }: Packet): string {
    return `its ${frameBytes}-byte frame is too long for a link with an MTU of ${this.mtu}`;
  }

  private static receiveLate(port: Port, descriptor: Descriptor): void {
    port.receive(descriptor);
  }
}
