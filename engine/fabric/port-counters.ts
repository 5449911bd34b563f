/** Byte counts run from a frame's first header to its last check sequence. */
export interface PortCounters {
  readonly sentPackets: number;
  readonly sentBytes: number;
  /** Good frames only. */
  readonly receivedPackets: number;
  readonly receivedBytes: number;
  /** Frames that arrived with a bad check sequence. */
  crcErrors: number;
  /** Frames that arrived too long for this end's MTU. */
  oversize: number;
  /** Frames that should have left by this port and did not: a full queue, a link that is down, or this end's MTU. */
  discards: number;
  linkDowns: number;
}
