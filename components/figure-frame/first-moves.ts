import { gzipSync } from 'node:zlib';
import type { Json } from '../../engine/core/json.ts';
import type { Params } from '../figure-kit/figure.ts';
import { type Controls, neighbours, withinTwoMoves } from './params.ts';
import type { Outcome } from './types.ts';

/** A page takes no more of a figure's other results once it has this much of them: as JSON, or as gzipped JSON. */
const CARRIED_BYTES = 100_000;
const CARRIED_GZIP_BYTES = 10_000;
/** Second moves are carried too, if they and the first lead to no more settings than this. */
const FEW_SETTINGS = 5;

/**
 * Fetching the engine and running it cold takes longer than a move may. So a page carries what a first move leads to:
 * every stop of every control, the nearest first, as far as there is room.
 */
export function firstMoves(controls: Controls, params: Params, resultAt: (setting: Params) => Json): Outcome[] {
  const further = withinTwoMoves(controls, params);
  const moves: Outcome[] = [];
  let text = '';
  for (const setting of further.length <= FEW_SETTINGS ? further : neighbours(controls, params)) {
    if (text.length >= CARRIED_BYTES || gzipSync(text).length >= CARRIED_GZIP_BYTES) break;
    const result = resultAt(setting);
    text += JSON.stringify(result);
    moves.push({ params: setting, result });
  }
  return moves;
}
