import type { Descriptor } from '../wire/descriptors.ts';
import type { Opcode } from '../wire/opcodes.ts';
import type { Packet } from '../wire/packet.ts';
import { Stencil } from '../wire/stencil.ts';
import { RcRequester } from './rc-requester.ts';
import type { Message } from './send-window.ts';
import type { SendWork } from './work.ts';

/**
 * An `RcRequester` with a short way through the middle of a long message that has no contents. While nothing unusual
 * happens, it sends folded packets and takes folded ACKs. The result is the same, so every rule here is one of that
 * class's, and whatever is in doubt is left to it.
 */
export class FoldingRequester extends RcRequester {
  /** For the current message's Middle packets, which end at `middleEnd`. */
  private middle: Stencil | null = null;
  private middleEnd = 0;
  private readonly pool = this.adapter.network.pool;

  override close(): SendWork[] {
    this.middleEnd = 0;
    return super.close();
  }

  takeNext(): Descriptor {
    const { congestion } = this;
    if (congestion !== null && !congestion.maySend(this.readyTimer)) return 0;
    return this.isInFullFlow() ? this.nextFolded() : this.nextWhole();
  }

  receiveFolded(descriptor: Descriptor, stencil: Stencil): boolean {
    const { congestion, pool, adapter } = this;
    const isEcho = pool.descriptors.foldedFlag(descriptor);
    if (this.middle === null || !this.completer.takePlainAck(pool.descriptors.foldedPsn(descriptor))) return false;
    pool.releaseFolded(descriptor, stencil);
    if (congestion !== null && isEcho) congestion.pacer.notified(stencil.event);
    if (this.window.current === undefined) return true;
    // A NIC that asked at once would only be told to wait for the pacer.
    if (congestion === null || !adapter.isListening || congestion.maySend(this.readyTimer)) adapter.wake(this);
    return true;
  }

  /** Whether the next packet is a new one from the middle of a message, and nothing holds it back. */
  private isInFullFlow(): boolean {
    const { window, completer } = this;
    const { next } = window;
    return (
      next < this.middleEnd &&
      next === window.unsent &&
      next - window.oldest < this.windowPackets &&
      (this.middle as Stencil).envelope === this.connection.path &&
      (window.current as Message).checkedAt === this.endpoint.revocations &&
      !completer.recovering &&
      !completer.waitingForReceiver &&
      !(this.asked && this.fillsWindow())
    );
  }

  private nextFolded(): Descriptor {
    const { window, congestion, adapter } = this;
    const middle = this.middle as Stencil;
    const number = window.next;
    adapter.dma.read(null, 0, middle.payloadBytes);
    window.next = window.unsent = number + 1;
    let asks = this.isTurnToAsk(window.current as Message);
    if (asks) this.completer.expectAnswer();
    if (congestion !== null) {
      congestion.pacer.sent(middle.frameBytes);
      asks = this.settleAsking(asks, congestion);
    }
    return this.pool.takeFolded(middle, number, asks);
  }

  private nextWhole(): Descriptor {
    const packet = this.nextPacket();
    if (packet === null) return 0;
    const { first, last } = packet.opcode as Opcode;
    if (!first && !last && this.window.next > this.middleEnd) this.noteMiddle(packet);
    return packet.descriptor;
  }

  /** Makes a stencil of a Middle packet, if those after it can be folded. */
  private noteMiddle(packet: Packet): void {
    const { scoreboard, payloads, congestion, window, adapter } = this;
    if (scoreboard !== null || payloads !== null || adapter.network.sim.trace.followsPackets) return;
    const { work, end } = window.current as Message;
    const isPlain = packet.payload === null && !packet.stray && packet.event === work.event && !work.fence;
    if (!isPlain || congestion?.needsOnlyMarks === false || window.next + 2 >= end) return;
    this.middle = new Stencil(packet);
    this.middleEnd = end - 1;
  }
}
