/** A reply in the making. It is not reactive, so text that nobody is looking at costs nothing to receive. */
export class Stream {
  #text = '';
  #readers = new Set<(more: string) => void>();

  append(more: string) {
    this.#text += more;
    for (const reader of this.#readers) reader(more);
  }

  /** Gives the text so far, then each addition. Returns how to stop. */
  read(reader: (more: string) => void): () => void {
    reader(this.#text);
    this.#readers.add(reader);
    return () => this.#readers.delete(reader);
  }
}
