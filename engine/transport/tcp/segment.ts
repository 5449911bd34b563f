import { NO_EVENT } from '../../core/trace.ts';
import type { Gid } from '../../wire/address.ts';
import { type Envelope, ethernetFrameBytes, tagBytes } from '../../wire/framing.ts';
import { HEADERS } from '../../wire/headers.ts';
import type { Packet } from '../../wire/packet.ts';
import type { PacketPool } from '../../wire/packet-pool.ts';
import { TCP_FLAGS, type TcpFields } from '../../wire/tcp.ts';
import { type Data, sizeOf } from './byte-queue.ts';

/** With segmentation or receive offload, one of these stands for many packets. */
export interface Segment extends TcpFields {
  readonly data: Data;
  readonly retransmission: boolean;
  /** The trace event that led to it. */
  readonly event: number;
}

/** The way from one host to another, over IPv4. */
export interface Route {
  /** The sender's node id. */
  readonly src: number;
  /** `dst` is a node id, or NOWHERE with a reason. It follows changes to the network. */
  readonly path: Envelope & { readonly dst: number; readonly whyUnreachable: string | null };
  /** Whether the sender's own routing table can tell that the path leads nowhere. */
  readonly noRoute: boolean;
}

export type Router = (destination: Gid) => Route;

/** A route and the ports at its two ends. */
export interface PortPair {
  readonly route: Route;
  readonly localPort: number;
  readonly remotePort: number;
}

export const TCP_IP_HEADER_BYTES = HEADERS.ipv4.bytes + HEADERS.tcp.bytes;

/** The sequence numbers that a segment takes: SYN and FIN take one each. */
export function lengthOf({ data, flags }: Segment): number {
  return sizeOf(data) + (flags & TCP_FLAGS.SYN ? 1 : 0) + (flags & TCP_FLAGS.FIN ? 1 : 0);
}

export function resetAt(sequence: number, event = NO_EVENT): Segment {
  const empty = { window: 0, options: null, data: 0, retransmission: false };
  return { ...empty, sequence, acknowledgement: 0, flags: TCP_FLAGS.RST, event };
}

/** The reset that the sender of `segment` will accept (RFC 9293, section 3.10.7.1). */
export function resetFor(segment: Segment): Segment {
  if (segment.flags & TCP_FLAGS.ACK) return resetAt(segment.acknowledgement, segment.event);
  const acknowledgement = (segment.sequence + lengthOf(segment)) >>> 0;
  return { ...resetAt(0, segment.event), acknowledgement, flags: TCP_FLAGS.RST | TCP_FLAGS.ACK };
}

/** An IPv4 packet with `headerBytes` of transport header. The caller says which transport. */
export function ipPacket(pool: PacketPool, ends: PortPair, headerBytes: number, data: Data): Packet {
  const { src, path } = ends.route;
  const packet = pool.take();
  packet.src = src;
  packet.dst = path.dst;
  packet.envelope = path;
  packet.why = path.whyUnreachable;
  packet.stray = packet.why !== null;
  packet.srcPort = ends.localPort;
  packet.dstPort = ends.remotePort;
  packet.payloadBytes = sizeOf(data);
  packet.payload = typeof data === 'number' ? null : data;
  packet.frameBytes = ethernetFrameBytes(HEADERS.ipv4.bytes + headerBytes + packet.payloadBytes) + tagBytes(path);
  return packet;
}

export function packetOf(pool: PacketPool, ends: PortPair, segment: Segment): Packet {
  const packet = ipPacket(pool, ends, HEADERS.tcp.bytes + (segment.options?.length ?? 0), segment.data);
  packet.kind = 'tcp';
  packet.tcp = segment;
  packet.retransmission = segment.retransmission;
  packet.event = segment.event;
  return packet;
}

export function dataOf(packet: Packet): Data {
  return packet.payload ?? packet.payloadBytes;
}

export function segmentOf(packet: Packet): Segment {
  const { sequence, acknowledgement, flags, window, options } = packet.tcp as TcpFields;
  const { retransmission, event } = packet;
  return { sequence, acknowledgement, flags, window, options, data: dataOf(packet), retransmission, event };
}

/** Who sent a packet, and to which of our ports. */
export interface Origin {
  readonly address: Gid;
  readonly remotePort: number;
  readonly localPort: number;
}

export function originOf(packet: Packet): Origin {
  return { address: (packet.envelope as Envelope).source, remotePort: packet.srcPort, localPort: packet.dstPort };
}

export function keyOf({ address, remotePort, localPort }: Origin): string {
  return `${localPort} ${remotePort} ${address}`;
}
