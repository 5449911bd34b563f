/** Real frames on the fabric's links. */
import { Fifo } from '../core/fifo.ts';
import type { Network, Node } from '../fabric/network.ts';
import { type LinkSpec, Port } from '../fabric/port.ts';
import { Switch } from '../fabric/switch.ts';
import type { Feeder } from '../fabric/transceiver.ts';
import type { Descriptor } from '../wire/descriptors.ts';
import { encodePacket } from '../wire/encode/encoder.ts';
import { MIN_FRAME_BYTES } from '../wire/framing.ts';
import { HEADERS } from '../wire/headers.ts';
import { IP_PROTOCOL } from '../wire/link-types.ts';
import { NOWHERE, type Packet, UNSTAMPED } from '../wire/packet.ts';
import { macText } from './frames/addresses.ts';
import { type Parsed, parseFrame } from './frames/parse.ts';

const FCS_BYTES = HEADERS.fcs.bytes;

/** The fabric's switches forward on node ids. This says which node has each address, as their tables would. */
export class Directory {
  readonly network: Network;
  private readonly byMac = new Map<number, Node>();
  private readonly byIp = new Map<number, Node>();

  constructor(network: Network) {
    this.network = network;
  }

  add(node: Node, { mac, ip }: { mac?: number; ip?: number }): void {
    if (mac !== undefined) this.byMac.set(mac, node);
    if (ip !== undefined) this.byIp.set(ip, node);
  }

  /** By MAC address, and failing that by IP address. */
  find({ ethDst = -1, ipDst = -1 }: Parsed): Node | undefined {
    return this.byMac.get(ethDst) ?? this.byIp.get(ipDst);
  }
}

export interface Departure {
  bytes: Uint8Array;
  bornPs: number;
  cause: number;
  /** Called as its first bit leaves. It may return a better cause. */
  leaving?(durationPs: number): number;
}

export interface Arrival {
  bytes: Uint8Array;
  bornPs: number;
  /** When its last bit came, before the node's latency. */
  arrivedPs: number;
  event: number;
}

function padded(bytes: Uint8Array): Uint8Array {
  if (bytes.length >= MIN_FRAME_BYTES - FCS_BYTES) return bytes;
  const longer = new Uint8Array(MIN_FRAME_BYTES - FCS_BYTES);
  longer.set(bytes);
  return longer;
}

/** A node of the fabric with one port, which sends and receives bytes. Its queue has no bound of its own. */
export class FrameLink implements Node, Feeder {
  readonly id: number;
  readonly name: string;
  readonly latencyPs: number;
  readonly ports: Port[] = [];
  queuedBytes = 0;
  private readonly directory: Directory;
  private readonly queue = new Fifo<Departure>();
  private readonly onArrival: (arrival: Arrival) => void;

  constructor(directory: Directory, name: string, latencyPs: number, onArrival: (arrival: Arrival) => void) {
    this.id = directory.network.add(this);
    this.name = name;
    this.latencyPs = latencyPs;
    this.directory = directory;
    this.onArrival = onArrival;
  }

  get port(): Port {
    const [port] = this.ports;
    if (!port) throw new Error(`${this.name} is not connected.`);
    return port;
  }

  attach(peer: Node, link: LinkSpec): Port {
    if (this.ports.length > 0) throw new Error(`${this.name} has one port, and it is already connected.`);
    this.ports.push(new Port(this.directory.network, this, peer, link));
    return this.port;
  }

  send(departure: Departure): void {
    this.queue.push(departure);
    this.queuedBytes += departure.bytes.length;
    this.port.kick();
  }

  hasPackets(): boolean {
    return this.queue.length > 0;
  }

  takeNext(): Descriptor {
    const departure = this.queue.shift();
    if (!departure) return 0;
    const { port, directory } = this;
    const parsed = parseFrame(departure.bytes);
    const packet = directory.network.pool.take();
    this.queuedBytes -= departure.bytes.length;
    packet.raw = padded(departure.bytes);
    packet.frameBytes = packet.raw.length + FCS_BYTES;
    packet.payloadBytes = parsed.end - parsed.payloadAt;
    packet.kind = parsed.ipProto === IP_PROTOCOL.tcp ? 'tcp' : 'udp';
    packet.envelope = null;
    packet.priority = 0;
    packet.src = this.id;
    packet.dst = port.peer instanceof Switch ? (directory.find(parsed)?.id ?? NOWHERE) : port.peer.id;
    if (packet.dst === NOWHERE) packet.why = `no station has the address ${macText(parsed.ethDst ?? 0)}`;
    packet.srcPort = parsed.srcPort ?? 0;
    packet.dstPort = parsed.dstPort ?? 0;
    packet.stampPs = departure.bornPs;
    const durationPs = port.durationPs(packet);
    packet.event = departure.leaving?.(durationPs) ?? departure.cause;
    port.countersOf(0).countSent(packet.frameBytes);
    directory.network.announceDeparture(packet, this, durationPs);
    return packet.descriptor;
  }

  receive(packet: Packet): void {
    const { network } = this.directory;
    const arrivedPs = network.sim.nowPs - this.latencyPs;
    let bytes = packet.raw ?? encodePacket(packet).bytes.subarray(0, -FCS_BYTES);
    if (packet.raw && packet.corrupt) {
      const last = parseFrame(bytes).end - 1;
      bytes = bytes.map((byte, at) => (at === last ? byte ^ 1 : byte));
    }
    const bornPs = packet.stampPs === UNSTAMPED ? arrivedPs : packet.stampPs;
    this.port.countersOf(packet.priority).countReceived(packet.frameBytes);
    const event = network.announceArrival(packet, this);
    network.pool.release(packet);
    this.onArrival({ bytes, bornPs, arrivedPs, event });
  }
}
