import { gzipSync } from 'node:zlib';
import type { Json } from '../../engine/core/json.ts';
import type { Params } from '../figure-kit/figure.ts';
import { type Controls, neighbours, withinTwoMoves } from './params.ts';
import type { Outcome } from './types.ts';

/** A page takes no more of a figure's other results once it has this much of them: as JSON, or as gzipped JSON. */
const CARRIED_BYTES = 100_000;
const CARRIED_GZIP_BYTES = 10_000;
/** Second moves multiply, so the build runs no more of them once it has this many settings. */
const MOST_SETTINGS = 80;

/**
 * Fetching the engine and running it cold takes longer than a move may. So a page carries what a first move leads to,
 * and then what a second does: the nearest first, as far as there is room.
 */
export function carriedMoves(controls: Controls, params: Params, resultAt: (setting: Params) => Json): Outcome[] {
  const most = Math.max(MOST_SETTINGS, neighbours(controls, params).length);
  const moves: Outcome[] = [];
  let text = '';
  for (const setting of withinTwoMoves(controls, params).slice(0, most)) {
    if (text.length >= CARRIED_BYTES || gzipSync(text).length >= CARRIED_GZIP_BYTES) break;
    const result = resultAt(setting);
    text += JSON.stringify(result);
    moves.push({ params: setting, result });
  }
  return moves;
}
