// What the browser keeps for the pages: drafts and the console's lines for good, and undo while a tab lasts.

/** @template T */
export class Kept {
  /**
   * @param {string} name
   * @param {Storage} [storage]
   */
  constructor(name, storage = localStorage) {
    // Several servers may be behind one proxy.
    this.key = `orrery ${new URL(document.baseURI).pathname} ${name}`;
    this.storage = storage;
  }

  /** @returns {T | null} */
  read() {
    return JSON.parse(this.storage.getItem(this.key) ?? "null");
  }

  /** @param {T | null} value null forgets it */
  write(value) {
    this.storage.removeItem(this.key);
    try {
      if (value !== null) {
        this.storage.setItem(this.key, JSON.stringify(value));
      }
    } catch {
      // The storage is full. The page still has its own copy.
    }
  }
}

/**
 * Copies all that is kept for good under names that start one way to names that start another.
 * @param {string} from
 * @param {string} to
 */
export function copyKept(from, to) {
  const prefix = new Kept(from).key;
  for (const key of Object.keys(localStorage).filter((one) => one.startsWith(prefix))) {
    const rest = key.slice(prefix.length);
    new Kept(to + rest).write(new Kept(from + rest).read());
  }
}
