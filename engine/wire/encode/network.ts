import { gidBytes, isIpv4Gid } from '../address.ts';
import { writeHeader, writeLittleEndian } from '../bits.ts';
import { onesComplementSum } from '../checksums.ts';
import { type Envelope, ROCE_V2_IPV4, ROCE_V2_IPV6 } from '../framing.ts';
import { HEADERS } from '../headers.ts';
import { type IcrcStart, icrc } from '../icrc.ts';
import { ETHERTYPE, IP_PROTOCOL } from '../link-types.ts';
import type { Opcode } from '../opcodes.ts';
import type { Packet } from '../packet.ts';
import { transportBytes, writePayload, writeTransport } from './transport.ts';

const { ipv4, ipv6, grh, udp, tcp } = HEADERS;

/** What goes in an Ethernet frame, or after an LRH. */
export interface NetworkPacket {
  readonly ethertype: number;
  readonly bytes: Uint8Array;
}

/** A packet with its IP header written and `innerBytes` of zeros from `at`. Nothing fragments, so the ID is 0. */
function ipPacket(envelope: Envelope, protocol: number, innerBytes: number): NetworkPacket & { at: number } {
  const { trafficClass, hopLimit, flowLabel } = envelope;
  const [src, dst] = [gidBytes(envelope.source), gidBytes(envelope.destination)];
  if (!isIpv4Gid(envelope.destination)) {
    const bytes = new Uint8Array(ipv6.bytes + innerBytes);
    const values = { tclass: trafficClass, flow: flowLabel, plen: innerBytes, nxt: protocol, hlim: hopLimit, src, dst };
    return { ethertype: ETHERTYPE.ipv6, bytes, at: writeHeader(ipv6, bytes, 0, { version: 6, ...values }) };
  }
  const bytes = new Uint8Array(ipv4.bytes + innerBytes);
  writeHeader(ipv4, bytes, 0, {
    version: 4,
    hdr_len: ipv4.bytes / 4,
    dsfield: trafficClass,
    len: bytes.length,
    'flags.df': true,
    ttl: hopLimit,
    proto: protocol,
    src: src.slice(12),
    dst: dst.slice(12),
  });
  writeHeader(ipv4, bytes, 0, { checksum: 0xffff - onesComplementSum(bytes, 0, ipv4.bytes) });
  return { ethertype: ETHERTYPE.ipv4, bytes, at: ipv4.bytes };
}

/** TCP's and UDP's checksum. Both IP headers end with their addresses, so those run on into the segment at `at`. */
function segmentChecksum(bytes: Uint8Array, at: number, protocol: number): number {
  const addressesAt = (at === ipv4.bytes ? ipv4 : ipv6).field.src.offsetBits / 8;
  return 0xffff - onesComplementSum(bytes, addressesAt, bytes.length, protocol + bytes.length - at);
}

export function sealWithIcrc(bytes: Uint8Array, start: IcrcStart): void {
  const at = bytes.length - HEADERS.icrc.bytes;
  writeLittleEndian(bytes, at, HEADERS.icrc.bytes, icrc(bytes.subarray(0, at), start));
}

/** RoCE v2 leaves the UDP checksum at 0, since the ICRC covers more. */
function roceV2Packet(packet: Packet, opcode: Opcode, envelope: Envelope): NetworkPacket {
  const length = udp.bytes + transportBytes(opcode, packet.payloadBytes);
  const { ethertype, bytes, at } = ipPacket(envelope, IP_PROTOCOL.udp, length);
  const bthAt = writeHeader(udp, bytes, at, { srcport: packet.srcPort, dstport: packet.dstPort, length });
  writeTransport(packet, opcode, envelope, bytes, bthAt);
  sealWithIcrc(bytes, ethertype === ETHERTYPE.ipv4 ? 'ipv4' : 'ipv6');
  return { ethertype, bytes };
}

/** RoCE v1, or InfiniBand with a GRH. */
export function globalPacket(packet: Packet, opcode: Opcode, envelope: Envelope): NetworkPacket {
  const paylen = transportBytes(opcode, packet.payloadBytes);
  const bytes = new Uint8Array(grh.bytes + paylen);
  writeHeader(grh, bytes, 0, {
    ipver: 6,
    tclass: envelope.trafficClass,
    flowlabel: envelope.flowLabel,
    paylen,
    nxthdr: IP_PROTOCOL.bth,
    hoplmt: envelope.hopLimit,
    sgid: gidBytes(envelope.source),
    dgid: gidBytes(envelope.destination),
  });
  writeTransport(packet, opcode, envelope, bytes, grh.bytes);
  sealWithIcrc(bytes, 'grh');
  return { ethertype: ETHERTYPE.roce, bytes };
}

function tcpPacket(packet: Packet, fields: NonNullable<Packet['tcp']>, envelope: Envelope): NetworkPacket {
  const headerBytes = tcp.bytes + (fields.options?.length ?? 0);
  const { ethertype, bytes, at } = ipPacket(envelope, IP_PROTOCOL.tcp, headerBytes + packet.payloadBytes);
  writeHeader(tcp, bytes, at, {
    srcport: packet.srcPort,
    dstport: packet.dstPort,
    seq_raw: fields.sequence,
    ack_raw: fields.acknowledgement,
    hdr_len: headerBytes / 4,
    flags: fields.flags,
    window_size_value: fields.window,
  });
  if (fields.options) bytes.set(fields.options, at + tcp.bytes);
  writePayload(packet, bytes, at + headerBytes);
  writeHeader(tcp, bytes, at, { checksum: segmentChecksum(bytes, at, IP_PROTOCOL.tcp) });
  return { ethertype, bytes };
}

function udpPacket(packet: Packet, envelope: Envelope): NetworkPacket {
  const length = udp.bytes + packet.payloadBytes;
  const { ethertype, bytes, at } = ipPacket(envelope, IP_PROTOCOL.udp, length);
  writePayload(
    packet,
    bytes,
    writeHeader(udp, bytes, at, { srcport: packet.srcPort, dstport: packet.dstPort, length }),
  );
  // Zero would mean that there is no checksum (RFC 768).
  writeHeader(udp, bytes, at, { checksum: segmentChecksum(bytes, at, IP_PROTOCOL.udp) || 0xffff });
  return { ethertype, bytes };
}

function icmpPacket(packet: Packet, envelope: Envelope): NetworkPacket {
  const { ethertype, bytes, at } = ipPacket(envelope, IP_PROTOCOL.icmp, packet.payloadBytes);
  writePayload(packet, bytes, at);
  return { ethertype, bytes };
}

/** What an Ethernet frame carries for this packet. */
export function networkPacket(packet: Packet, envelope: Envelope): NetworkPacket {
  if (packet.opcode) {
    const isV2 = [ROCE_V2_IPV4.name, ROCE_V2_IPV6.name].includes(envelope.carrier?.name ?? '');
    return (isV2 ? roceV2Packet : globalPacket)(packet, packet.opcode, envelope);
  }
  if (packet.tcp) return tcpPacket(packet, packet.tcp, envelope);
  return (packet.icmp ? icmpPacket : udpPacket)(packet, envelope);
}
