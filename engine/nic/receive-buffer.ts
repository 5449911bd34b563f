import { checkBetween } from '../core/checks.ts';
import { psPerByte } from '../core/time.ts';
import { Timer } from '../core/timer.ts';
import { PacketQueue } from '../fabric/packet-queue.ts';
import { ALL_PRIORITIES } from '../fabric/priorities.ts';
import type { Packet } from '../wire/packet.ts';
import type { Nic } from './nic.ts';

/** The sizes are for each priority. */
export interface ReceiveBufferSpec {
  bytes: number;
  /** Where it pauses the switch, if the priority has PFC, and where it ends the pause. */
  pauseBytes: number;
  resumeBytes: number;
}

/** For a NIC whose bus can push back. Our model's: above `pauseBytes` is headroom for 3 µs at 400 Gb/s. */
export const BUS_RECEIVE_BUFFER: ReceiveBufferSpec = { bytes: 256_000, pauseBytes: 100_000, resumeBytes: 80_000 };

/** Where arrivals wait, in order, until the host takes them. It is why a NIC sends pause frames. */
export class ReceiveBuffer {
  /** Storm prevention: a stall that lasts this long ends the pauses, and arrivals are dropped. Null is never. */
  preventionPs: number | null = null;
  /** The stalls that storm prevention has acted on. */
  preventedStorms = 0;
  private readonly nic: Nic;
  private readonly spec: ReceiveBufferSpec;
  private readonly queue: PacketQueue;
  private readonly heldBytes = ALL_PRIORITIES.map(() => 0);
  private readonly drainTimer: Timer;
  private readonly stallTimer: Timer;
  private drainBps: number;
  private freeAtPs = 0;
  private mayPause = true;

  /** It drains at the rate of the NIC's DMA, or as fast as the bus takes its writes, until `setDrainRate`. */
  constructor(nic: Nic, spec: ReceiveBufferSpec) {
    checkBetween('pauseBytes', spec.pauseBytes, 1, spec.bytes);
    checkBetween('resumeBytes', spec.resumeBytes, 0, spec.pauseBytes);
    this.nic = nic;
    this.spec = spec;
    this.queue = new PacketQueue(nic.network.pool);
    this.drainBps = nic.dma.isOnBus ? Number.POSITIVE_INFINITY : nic.dma.spec.rateBps;
    nic.dma.onRoom = () => this.drain();
    this.drainTimer = new Timer(nic.network.sim, () => this.drain());
    this.stallTimer = new Timer(nic.network.sim, () => this.preventStorm());
  }

  /** How fast the host takes payload. Zero is a stall. */
  setDrainRate(rateBps: number): void {
    checkBetween('The drain rate', rateBps, 0);
    this.drainBps = rateBps;
    this.setPrevention(this.preventionPs);
    this.drain();
  }

  /** A stall that is under way is timed from now. */
  setPrevention(afterPs: number | null): void {
    this.preventionPs = afterPs;
    this.mayPause = true;
    this.stallTimer.cancel();
    this.watchForStall();
  }

  take(packet: Packet, priority: number): void {
    const { nic, spec } = this;
    packet.priority = priority;
    const heldBytes = (this.heldBytes[priority] as number) + packet.frameBytes;
    if (heldBytes >= spec.pauseBytes && this.mayPause) nic.port.pfc?.pause(priority, packet.event);
    if (heldBytes > spec.bytes) {
      nic.port.countersOf(priority).ingressDiscards++;
      nic.network.drop(packet, nic, `its receive buffer for priority ${priority} is full`);
      return;
    }
    this.heldBytes[priority] = heldBytes;
    this.queue.push(packet);
    this.watchForStall();
    this.drain();
  }

  private drain(): void {
    const { nic, queue } = this;
    const { nowPs } = nic.network.sim;
    if (this.drainBps === 0) return;
    while (queue.hasPackets() && this.freeAtPs <= nowPs && !nic.dma.full) {
      const packet = queue.nextPacket() as Packet;
      const { priority } = packet;
      const before = this.heldBytes[priority] as number;
      const after = before - packet.frameBytes;
      this.heldBytes[priority] = after;
      this.freeAtPs = nowPs + Math.round(packet.payloadBytes * psPerByte(this.drainBps));
      if (before > this.spec.resumeBytes && after <= this.spec.resumeBytes)
        nic.port.pfc?.resume(priority, packet.event);
      nic.deliver(packet);
    }
    if (queue.hasPackets() && !nic.dma.full) this.drainTimer.set(this.freeAtPs);
  }

  private watchForStall(): void {
    if (this.drainBps > 0 || this.preventionPs === null || !this.mayPause || !this.queue.hasPackets()) return;
    if (!this.stallTimer.running) this.stallTimer.set(this.nic.network.sim.nowPs + this.preventionPs);
  }

  private preventStorm(): void {
    this.mayPause = false;
    this.preventedStorms++;
    for (const priority of ALL_PRIORITIES) this.nic.port.pfc?.resume(priority);
  }
}
