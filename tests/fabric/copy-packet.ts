import { Packet } from '../../engine/wire/packet.ts';

const GETTERS = Object.entries(Object.getOwnPropertyDescriptors(Packet.prototype)).flatMap(([name, { get }]) =>
  get ? [name] : [],
);

/** A packet's fields as they are now, those in its descriptor included. The pool will use the packet itself again. */
export function copyOf(packet: Packet): Packet {
  const read = Object.fromEntries(GETTERS.map((name) => [name, packet[name]]));
  return { ...packet, ...read, extensions: { ...packet.extensions } };
}
