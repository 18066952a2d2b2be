// Puts our own times on the API server's clock, so that the core needs only that one.
import type { ListTime } from '../model/list-time.js';
import type { Listing } from '../model/objects.js';

/** A `Date` header is to the second, and takes a moment to arrive. */
const TOLERANCE = 2000;

/** `from` and `to` are on our steady clock, which no setting of the time moves. */
type OwnTimes = Pick<ListTime, 'from' | 'to' | 'wall'>;

/** For the lists of one scope, in order. */
export function serverClock(isLive: boolean): (listing: Listing, own: OwnTimes) => ListTime {
  // The API server's clock less the steady one. Zero is exact when both clocks are right.
  let offset = 0;
  let last: OwnTimes | null = null;
  const onServer = ({ from, to, wall }: OwnTimes): OwnTimes => ({
    from: from + offset,
    to: to + offset,
    wall,
  });

  return ({ clockOffset, dumpedAt }, own) => {
    if (!isLive) {
      const at = dumpedAt ?? own.wall;
      return { from: at, to: at, wall: own.wall, clockJump: 0, isDump: true, previous: null };
    }
    // The offset stays while each answer agrees with it, so that the times shown do not wobble.
    const drift = (clockOffset ?? offset) - offset;
    const clockJump = Math.abs(drift) > TOLERANCE ? drift : 0;
    offset += clockJump;
    const previous = last && onServer(last);
    last = own;
    return { ...onServer(own), clockJump, isDump: false, previous };
  };
}
