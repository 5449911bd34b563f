import { psPerByte } from '../core/time.ts';
import { FRAME_GAP_BYTES } from '../wire/framing.ts';
import type { LinkSpec } from './port.ts';

/** Up to this, a frame is likely to be an ACK. */
const SHORT_BYTES = 128;

/** Says how long frames take on a link. Links that are alike share one. */
export class LineClock {
  /** The last short frame and the last long one. Nearly every frame is the size of one or the other. */
  private shortBytes = -1;
  private shortPs = 0;
  private longBytes = -1;
  private longPs = 0;
  declare readonly psPerByte: number;
  declare private readonly gapBytes: number;
  declare private readonly tickPs: number;

  constructor({ rateBps, gapBytes = FRAME_GAP_BYTES, tickPs = 1 }: LinkSpec) {
    this.psPerByte = psPerByte(rateBps);
    this.gapBytes = gapBytes;
    this.tickPs = tickPs;
  }

  /** A frame and its gap, at the link's rate. */
  frameTimePs(frameBytes: number): number {
    if (frameBytes === this.longBytes) return this.longPs;
    return frameBytes === this.shortBytes ? this.shortPs : this.workOut(frameBytes);
  }

  /** The same at a slower rate. */
  frameTimeAt(frameBytes: number, psPerByte: number): number {
    const timePs = Math.floor((frameBytes + this.gapBytes) * psPerByte + 0.5);
    return this.tickPs === 1 ? timePs : Math.floor(timePs / this.tickPs) * this.tickPs;
  }

  private workOut(frameBytes: number): number {
    const timePs = this.frameTimeAt(frameBytes, this.psPerByte);
    if (frameBytes <= SHORT_BYTES) {
      this.shortBytes = frameBytes;
      this.shortPs = timePs;
    } else {
      this.longBytes = frameBytes;
      this.longPs = timePs;
    }
    return timePs;
  }
}
