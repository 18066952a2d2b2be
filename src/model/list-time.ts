/** When one scope was listed. `from` and `to` are on the API server's clock, as every time in the core is. */
export interface ListTime {
  /** What the list shows was true no earlier than `from`, and no later than `to`. For a dump, both are its newest time. */
  from: number;
  to: number;
  /** Its end on our wall clock, which only stamps what is reported to Prometheus. */
  wall: number;
  /** How far the API server's clock has jumped since the list before. Whatever is being timed moves with it. */
  clockJump: number;
  isDump: boolean;
  /** An attempt to list has failed since the list before, so something may have been missed. */
  afterFailure?: boolean;
  /** Null for the first list of this process, and for every dump. */
  previous: Pick<ListTime, 'from' | 'to' | 'wall'> | null;
}
