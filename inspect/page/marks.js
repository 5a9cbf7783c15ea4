// The words of a mark and its flags, as frame.go writes them.
const X = 0, Y = 1, NAME_HIGH = 2, NAME_LOW = 3, OWNER = 4, LAYER = 5, FLAGS = 6, KIND = 7, NODE = 8, MARK = 9;
const PLACED = 1, RECEIVED = 2, BENEATH = 4, LEAVING = 8;

// Marks are a frame's entities. Each is known by "at", the place of its first word, and for good by its name.
class Marks {
  constructor(buffer, clustered) {
    Object.assign(this, {words: new Uint32Array(buffer), floats: new Float32Array(buffer), clustered});
  }

  each(visit) { for (let at = 0; at < this.words.length; at += MARK) visit(at); }

  nameAt(at) { return String(BigInt(this.words[at + NAME_HIGH]) << 32n | BigInt(this.words[at + NAME_LOW])); }

  // idOf is the number by which the game knows an entity. On one server, a later entity may take it.
  idOf(name) { return this.clustered ? name : String(BigInt(name) >> 32n); }

  findWords(high, low) {
    for (let at = 0; at < this.words.length; at += MARK) {
      if (this.words[at + NAME_HIGH] === high && (low === undefined || this.words[at + NAME_LOW] === low)) return at;
    }
    return -1;
  }

  find(name) { return name ? this.findWords(Number(BigInt(name) >> 32n), Number(BigInt(name) & 0xffffffffn)) : -1; }

  findId(id) { return !/^\d+$/.test(id) ? -1 : this.clustered ? this.find(id) : this.findWords(Number(id)); }
}
