import { PacketQueue } from '../fabric/packet-queue.ts';
import type { Nic } from '../nic/nic.ts';
import type { Sender } from '../transport/adapter.ts';
import { sizeOf, sliceOf } from '../transport/tcp/byte-queue.ts';
import type { Segment } from '../transport/tcp/segment.ts';
import type { Packet } from '../wire/packet.ts';
import { TCP_FLAGS } from '../wire/tcp.ts';

/** Segmentation offload. PSH and FIN belong to the last piece alone. */
export function cutUp(segment: Segment, mssBytes: number): Segment[] {
  const length = sizeOf(segment.data);
  if (length <= mssBytes) return [segment];
  const pieces: Segment[] = [];
  for (let at = 0; at < length; at += mssBytes) {
    const flags = at + mssBytes >= length ? segment.flags : segment.flags & ~(TCP_FLAGS.PSH | TCP_FLAGS.FIN);
    const data = sliceOf(segment.data, at, at + mssBytes);
    pieces.push({ ...segment, sequence: (segment.sequence + at) >>> 0, flags, data });
  }
  return pieces;
}

/** The packets that one core has given to the NIC. */
export class TransmitRing implements Sender {
  queued = false;
  private readonly nic: Nic;
  private readonly fetched: PacketQueue;

  constructor(nic: Nic) {
    this.nic = nic;
    this.fetched = new PacketQueue(nic.network.pool);
  }

  /** The doorbell crosses to the NIC, which reads the descriptor and then the bytes that it points to. */
  post(doorbellPs: number, packets: Packet[]): void {
    const { writeLatencyPs, readLatencyPs } = this.nic.dma.spec;
    this.nic.network.sim.schedule(doorbellPs + writeLatencyPs + 2 * readLatencyPs, TransmitRing.fetch, this, packets);
  }

  nextPacket(): Packet | null {
    const packet = this.fetched.nextPacket();
    if (packet) this.nic.dma.read(null, 0, packet.frameBytes);
    return packet;
  }

  private static fetch(ring: TransmitRing, packets: Packet[]): void {
    for (const packet of packets) ring.fetched.push(packet);
    ring.nic.wake(ring);
  }
}
