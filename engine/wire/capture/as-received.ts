import { Packet } from '../packet.ts';

/** A packet as its receiver sees it, for a capture. A router's work is done here, so that forwarding pays nothing for it. */
export function asReceived(packet: Packet): Packet {
  const { envelope } = packet;
  if (!envelope?.routedMacs) return packet;
  return Object.assign(new Packet(packet.descriptors, packet.descriptor), packet, {
    envelope: { ...envelope, macs: envelope.routedMacs },
  });
}
