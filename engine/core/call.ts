/** Hot paths pass a plain function with its owner and argument, so that scheduling allocates nothing. */
export type Handler<Owner, Argument> = (owner: Owner, argument: Argument) => void;

/** A call that waits for its time. */
export class Call {
  /** The wheel's: its link to the next in a list, and its time within its tick. */
  later: Call | null = null;
  phasePs = 0;
  /** How many calls were scheduled before it. */
  number = 0;
  handler: Handler<unknown, unknown> | null = null;
  owner: unknown = null;
  argument: unknown = null;
}

/** Merges two lists that are each in order. In a tie, `first` goes first. */
function merge(first: Call, second: Call): Call {
  const head = second.phasePs < first.phasePs ? second : first;
  let left = head === first ? first.later : first;
  let right = head === first ? second : second.later;
  let tail = head;
  while (left !== null && right !== null) {
    if (right.phasePs < left.phasePs) {
      tail.later = right;
      tail = right;
      right = right.later;
    } else {
      tail.later = left;
      tail = left;
      left = left.later;
    }
  }
  tail.later = left ?? right;
  return head;
}

/** Puts a list of `count` in order of phase. Ties keep their order. */
function sortByPhase(list: Call, count: number): Call {
  if (count === 1) return list;
  const half = count >> 1;
  let middle = list;
  for (let step = 1; step < half; step++) middle = middle.later as Call;
  const rest = middle.later as Call;
  middle.later = null;
  return merge(sortByPhase(list, half), sortByPhase(rest, count - half));
}

/** Turns a list round, so that the oldest is first, and sorts it if need be. */
export function inOrder(newest: Call): Call {
  let first = newest;
  let older = first.later;
  let count = 1;
  let isSorted = true;
  first.later = null;
  while (older !== null) {
    const call: Call = older;
    older = call.later;
    if (call.phasePs > first.phasePs) isSorted = false;
    call.later = first;
    first = call;
    count++;
  }
  return isSorted ? first : sortByPhase(first, count);
}
