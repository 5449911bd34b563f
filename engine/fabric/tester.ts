import { ipv4Gid } from '../wire/address.ts';
import type { Descriptor } from '../wire/descriptors.ts';
import { type Envelope, PLAIN_ENVELOPE } from '../wire/framing.ts';
import type { Packet } from '../wire/packet.ts';
import type { Network, Node } from './network.ts';
import { Pfc } from './pfc.ts';
import { type LinkSpec, Port } from './port.ts';
import type { Feeder } from './transceiver.ts';

export interface TesterSpec {
  /** How long it takes to act on a pause. */
  latencyPs: number;
  /** The priorities whose pauses it obeys. */
  lossless: readonly number[];
}

export interface Stream {
  to: Node;
  /** Carried in the top three bits of the DSCP. */
  priority: number;
  frameBytes: number;
  /** Without end, unless given. */
  frames?: number;
}

/** Ethernet, IPv4 and UDP headers, and the check sequence. */
const OVERHEAD_BYTES = 46;
const DISCARD_PORT = 9;

const addressOf = ({ id }: Node): Envelope['source'] => ipv4Gid(0xc612_0001 + id);

/** A traffic generator, for measuring a switch: it sends UDP frames of one size at line rate, and repeats none. */
export class Tester implements Node, Feeder {
  readonly id: number;
  readonly name: string;
  readonly latencyPs: number;
  readonly ports: Port[] = [];
  protected readonly network: Network;
  private readonly lossless: readonly number[];
  private stream: Stream | null = null;
  private envelope: Envelope | null = null;
  private framesLeft = 0;

  constructor(network: Network, name: string, { latencyPs, lossless }: TesterSpec) {
    this.id = network.add(this);
    this.name = name;
    this.network = network;
    this.latencyPs = latencyPs;
    this.lossless = lossless;
  }

  get port(): Port {
    return this.ports[0] as Port;
  }

  attach(peer: Node, link: LinkSpec): Port {
    if (this.ports.length > 0) throw new Error(`${this.name} has one port, and it is already connected.`);
    const port = new Port(this.network, this, peer, link);
    port.pfc = new Pfc(this.network, port, { priorities: this.lossless });
    this.ports.push(port);
    return port;
  }

  /** Takes the place of any earlier stream. */
  send(stream: Stream): void {
    const addresses = { source: addressOf(this), destination: addressOf(stream.to) };
    this.stream = stream;
    this.envelope = { ...PLAIN_ENVELOPE, ...addresses, carrier: null, trafficClass: stream.priority << 5 };
    this.framesLeft = stream.frames ?? Number.POSITIVE_INFINITY;
    this.port.kick();
  }

  stop(): void {
    this.framesLeft = 0;
  }

  hasPackets(): boolean {
    return this.stream !== null && this.framesLeft > 0 && !this.port.isPaused(this.stream.priority);
  }

  takeNext(): Descriptor {
    if (!this.hasPackets()) return 0;
    const { to, priority, frameBytes } = this.stream as Stream;
    const packet = this.network.pool.take();
    packet.kind = 'udp';
    packet.src = this.id;
    packet.dst = to.id;
    packet.envelope = this.envelope;
    packet.srcPort = packet.dstPort = DISCARD_PORT;
    packet.priority = priority;
    packet.frameBytes = frameBytes;
    packet.payloadBytes = frameBytes - OVERHEAD_BYTES;
    this.framesLeft--;
    this.port.countersOf(priority).countSent(frameBytes);
    this.network.announceDeparture(packet, this, this.port.durationPs(packet));
    return packet.descriptor;
  }

  receive(packet: Packet): void {
    this.port.countersOf(packet.priority).countReceived(packet.frameBytes);
    this.network.announceArrival(packet, this);
    this.network.pool.release(packet);
  }
}
