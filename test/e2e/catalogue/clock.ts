// An incident's own time, in seconds. It stands still while the controllers work, and then jumps, by seconds or
// by days. What Kubernetes stamps with the real time is afterwards given the incident's time of that moment.
import { setTimeout as sleep } from 'node:timers/promises';

/** Before any real stamp, so that the two cannot be mixed up. */
const ORIGIN = Date.parse('2025-03-03T09:00:00Z') / 1000;
const STAMP = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?=(\.\d+)?Z)/g;

export const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];
export const stamp = (seconds) => new Date(seconds * 1000).toISOString().replace('.000', '');
const realSecond = () => Math.floor(Date.now() / 1000);

export function startClock() {
  const jumps = [{ real: realSecond(), to: ORIGIN }];
  const clock = {
    now: () => jumps.at(-1).to,
    /** Stamps are whole seconds, so each jump waits for a new one. */
    async jumpTo(to) {
      const real = realSecond() + 1;
      while (realSecond() < real) await sleep(real * 1000 - Date.now());
      jumps.push({ real, to });
    },
    timeOf(text) {
      const seconds = Date.parse(text) / 1000;
      return jumps.findLast(({ real }) => real <= seconds)?.to ?? seconds;
    },
    restamp: (object) =>
      JSON.parse(
        JSON.stringify(object).replace(STAMP, (text) => stamp(clock.timeOf(`${text}Z`)).slice(0, -1)),
      ),
  };
  return clock;
}
