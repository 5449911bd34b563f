import { checkBetween } from '../core/checks.ts';
import type { Account } from './account.ts';

/** A limit on use of the shared pool: a fixed size, or `alpha` times what is free in the pool at the moment. */
export type Threshold = { staticBytes: number } | { alpha: number };

/** The limits on what one port brings in at one lossless priority. */
export interface LosslessProfile {
  /** Its own, and used first. */
  readonly reservedBytes: number;
  /** XOFF: where it pauses its sender. */
  readonly threshold: Threshold;
  /** Its own, for what arrives after it has asked for a pause. */
  headroomBytes: number;
  /** XON is XOFF less this: it ends the pause there. */
  resumeGapBytes: number;
}

export interface BufferSpec {
  /** The pool that all ports and priorities share. Reserved space and headroom are in addition to it. */
  sharedBytes: number;
  /** The limit on each output queue of a lossy priority. */
  lossy: Threshold;
  lossless?: LosslessProfile;
}

/** `pool` stands for reserved space too. */
export type Placement = 'pool' | 'headroom' | 'drop';

/** Decides where an arriving frame goes. `queueBytes` is the length of the output queue that it would join. */
export interface Admission {
  place(buffer: SharedBuffer, account: Account, queueBytes: number, frameBytes: number): Placement;
}

/** Decides when a lossless account pauses its sender. */
export interface PausePolicy {
  /** Asked after each arrival that was given room, while the sender is not being paused. */
  shouldPause(buffer: SharedBuffer, account: Account, profile: LosslessProfile): boolean;
  /** Asked after each departure, while it is. */
  shouldResume(buffer: SharedBuffer, account: Account, profile: LosslessProfile): boolean;
}

/**
 * A lossy priority is limited at its output queue, and a lossless one at the port by which it came. `FastPath.arrive`
 * repeats these rules, so do not edit them to try others: assign a buffer's `admission` or `pausePolicy`.
 */
export const BY_THRESHOLD: Admission & PausePolicy = {
  place(buffer, account, queueBytes, frameBytes): Placement {
    const { profile } = account;
    if (profile === null) return queueBytes + frameBytes <= buffer.limitBytes(buffer.lossy) ? 'pool' : 'drop';
    if (account.sharedWith(frameBytes) === 0) return 'pool';
    const isWithin = account.sharedWith(frameBytes) <= buffer.limitBytes(profile.threshold);
    return isWithin && buffer.hasRoom(account, frameBytes) ? 'pool' : 'headroom';
  },

  shouldPause(buffer, { headroomBytes, sharedBytes }, profile): boolean {
    return headroomBytes > 0 || (sharedBytes > 0 && sharedBytes >= buffer.limitBytes(profile.threshold));
  },

  shouldResume(buffer, { headroomBytes, sharedBytes }, { threshold, resumeGapBytes }): boolean {
    return headroomBytes === 0 && (sharedBytes === 0 || sharedBytes + resumeGapBytes <= buffer.limitBytes(threshold));
  },
};

/** V8 folds a constant into its code only if it is not exported. */
const BUILT_IN = BY_THRESHOLD;

function checkThreshold(name: string, threshold: Threshold): void {
  if ('alpha' in threshold) checkBetween(`${name}.alpha`, threshold.alpha, 0, 1024);
  else checkBetween(`${name}.staticBytes`, threshold.staticBytes, 0);
}

function checkSpec({ sharedBytes, lossy, lossless }: BufferSpec): void {
  checkBetween('buffer.sharedBytes', sharedBytes, 0);
  checkThreshold('buffer.lossy', lossy);
  if (!lossless) return;
  checkThreshold('buffer.lossless.threshold', lossless.threshold);
  for (const name of ['reservedBytes', 'headroomBytes', 'resumeGapBytes'] as const) {
    checkBetween(`buffer.lossless.${name}`, lossless[name], 0);
  }
}

/** A switch's packet memory. It keeps the books, and holds no more than it has, whatever its `admission` says. */
export class SharedBuffer {
  /** The size of the pool, of which `usedBytes` is taken. */
  declare sharedBytes: number;
  declare lossy: Threshold;
  usedBytes = 0;
  admission: Admission = BY_THRESHOLD;
  pausePolicy: PausePolicy = BY_THRESHOLD;

  constructor(spec: BufferSpec) {
    checkSpec(spec);
    this.sharedBytes = spec.sharedBytes;
    this.lossy = spec.lossy;
  }

  get hasBuiltInRules(): boolean {
    return this.admission === BUILT_IN && this.pausePolicy === BUILT_IN;
  }

  /** As it is now, or as it would be with `takenBytes` less free in the pool. */
  limitBytes(threshold: Threshold, takenBytes = 0): number {
    const freeBytes = this.sharedBytes - this.usedBytes - takenBytes;
    return 'alpha' in threshold ? threshold.alpha * freeBytes : threshold.staticBytes;
  }

  /** Whether the account's reserved space and the pool could hold the frame, thresholds aside. */
  hasRoom(account: Account, frameBytes: number): boolean {
    return account.sharedWith(frameBytes) === 0 || this.usedWith(account, frameBytes) <= this.sharedBytes;
  }

  /** Charges a frame to the account, or returns false if it must be dropped. */
  admit(account: Account, queueBytes: number, frameBytes: number): boolean {
    const placement = this.admission.place(this, account, queueBytes, frameBytes);
    if (placement !== 'pool') return placement === 'headroom' && this.admitToHeadroom(account, frameBytes);
    if (!this.hasRoom(account, frameBytes)) return false;
    this.usedBytes = this.usedWith(account, frameBytes);
    account.bytes += frameBytes;
    return true;
  }

  /** Headroom is given back first, so that it is ready for the next pause; then the pool, and then the reserve. */
  release(account: Account, frameBytes: number): void {
    const { bytes, headroomBytes, reservedBytes } = account;
    const fromHeadroom = Math.min(headroomBytes, frameBytes);
    account.headroomBytes = headroomBytes - fromHeadroom;
    account.bytes = bytes - frameBytes + fromHeadroom;
    if (bytes > reservedBytes) this.usedBytes -= bytes - Math.max(account.bytes, reservedBytes);
  }

  /** What the account holds stays, and counts against the pool by the new profile's reserve. */
  setProfile(account: Account, profile: LosslessProfile | null): void {
    this.usedBytes -= account.sharedBytes;
    account.profile = profile;
    this.usedBytes += account.sharedBytes;
  }

  private admitToHeadroom(account: Account, frameBytes: number): boolean {
    const headroomBytes = account.headroomBytes + frameBytes;
    if (headroomBytes > (account.profile?.headroomBytes ?? 0)) return false;
    account.headroomBytes = headroomBytes;
    return true;
  }

  /** What would be in use in the pool, if the account held this many bytes more. */
  private usedWith(account: Account, moreBytes: number): number {
    return this.usedBytes + account.sharedWith(moreBytes) - account.sharedWith(0);
  }
}
