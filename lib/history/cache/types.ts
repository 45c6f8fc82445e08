export interface Stamped {
  path: string;
  /** Changes whenever what the value was made of does. */
  stamp: string;
}

export interface Key extends Stamped {
  /** Which of the values that were made of it. */
  slot: string;
}

export interface Cache {
  /** `prepare` is applied to a value that comes from the disk, before it is kept in memory. */
  get<T>(key: Key, prepare?: (value: T) => T): T | undefined;
  /** One that is not `lasting` is kept for this run only. */
  set(key: Key, value: object, lasting?: boolean): void;
  /** Erases all else that it has of the transcripts in these places. */
  keepOnly(places: string[], current: Stamped[]): void;
  close(): void;
}
