import type { LosslessProfile } from './buffer.ts';
import { ACCOUNT, Registers } from './registers.ts';

const { HELD_BYTES, PEAK_HELD_BYTES, HEADROOM_BYTES, RESERVED_BYTES } = ACCOUNT;

/** What one port has brought into the buffer at one priority, wherever those packets now wait. */
export class Account {
  /** Its row in the registers. */
  declare readonly row: number;
  declare private readonly registers: Registers;
  private limits: LosslessProfile | null = null;
  peakHeadroomBytes = 0;

  constructor(profile: LosslessProfile | null, registers = new Registers()) {
    this.row = registers.addRow();
    this.registers = registers;
    if (profile !== null) this.profile = profile;
  }

  /** Null for a lossy priority. `SwitchPort.setProfile` gives one port limits of its own. */
  get profile(): LosslessProfile | null {
    return this.limits;
  }

  set profile(profile: LosslessProfile | null) {
    this.limits = profile;
    this.registers.cells[this.row | RESERVED_BYTES] = profile?.reservedBytes ?? 0;
    this.registers.noteChange();
  }

  get isLossless(): boolean {
    return this.limits !== null;
  }

  /** The profile's, or zero. */
  get reservedBytes(): number {
    return this.registers.cells[this.row | RESERVED_BYTES] as number;
  }

  /** In its reserved space and the shared pool. Setting this, or `headroomBytes`, raises its peak if need be. */
  get bytes(): number {
    return this.registers.cells[this.row | HELD_BYTES] as number;
  }

  set bytes(bytes: number) {
    this.registers.cells[this.row | HELD_BYTES] = bytes;
    if (bytes > this.peakBytes) this.registers.cells[this.row | PEAK_HELD_BYTES] = bytes;
  }

  get peakBytes(): number {
    return this.registers.cells[this.row | PEAK_HELD_BYTES] as number;
  }

  /** The peak starts again from what it holds now. */
  restartPeak(): void {
    this.registers.cells[this.row | PEAK_HELD_BYTES] = this.bytes;
  }

  /** What it holds in its headroom, besides `bytes`. */
  get headroomBytes(): number {
    return this.registers.cells[this.row | HEADROOM_BYTES] as number;
  }

  set headroomBytes(bytes: number) {
    this.registers.cells[this.row | HEADROOM_BYTES] = bytes;
    if (bytes > this.peakHeadroomBytes) this.peakHeadroomBytes = bytes;
  }

  /** The part of `bytes` that is in the shared pool. */
  get sharedBytes(): number {
    return this.sharedWith(0);
  }

  /** What it would hold in the shared pool, given this many bytes more. */
  sharedWith(moreBytes: number): number {
    return Math.max(0, this.bytes + moreBytes - this.reservedBytes);
  }
}
