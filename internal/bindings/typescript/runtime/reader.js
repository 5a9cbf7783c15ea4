// A text may start with U+FEFF, which a decoder drops by default.
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Reads the values that the library writes: little-endian and unpadded, with varints for lengths. */
export class Reader {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.at = 0;
  }

  /**
   * Returns where the bytes passed over start.
   * @param {number} size
   */
  skip(size) {
    const start = this.at;
    this.at += size;
    return start;
  }

  bool() { return this.uint8() !== 0; }
  int8() { return this.view.getInt8(this.skip(1)); }
  uint8() { return this.view.getUint8(this.skip(1)); }
  int16() { return this.view.getInt16(this.skip(2), true); }
  uint16() { return this.view.getUint16(this.skip(2), true); }
  int32() { return this.view.getInt32(this.skip(4), true); }
  uint32() { return this.view.getUint32(this.skip(4), true); }
  int64() { return this.view.getBigInt64(this.skip(8), true); }
  uint64() { return this.view.getBigUint64(this.skip(8), true); }
  float32() { return this.view.getFloat32(this.skip(4), true); }
  float64() { return this.view.getFloat64(this.skip(8), true); }

  /** An entity or a counter, which stay below 2^53. */
  uint53() { return this.uint32() + this.uint32() * 2 ** 32; }

  count() {
    let count = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.uint8();
      count += (byte & 127) * scale;
      if (byte < 128) return count;
    }
  }

  /**
   * @param {number} size
   * @returns {Uint8Array}
   */
  copy(size) { return this.bytes.slice(this.skip(size), this.at); }

  string() { return decoder.decode(this.bytes.subarray(this.skip(this.count()), this.at)); }
}
