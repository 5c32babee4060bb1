// Reads the block of data that packing.py wrote. The scripts are joined into one module, in the order of page.py.

const NONE = -1; // in place of a unit, a path or a row
const MISSING = -(2 ** 30); // in place of a coordinate that is not known

/** Returns the document, with an Int32Array for each column. */
async function unpack(base64) {
  const packed = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const block = new Uint8Array(await new Response(stream).arrayBuffer());
  const textEnd = 4 + new DataView(block.buffer).getUint32(0, true);
  const parts = block.subarray(textEnd);
  return JSON.parse(new TextDecoder().decode(block.subarray(4, textEnd)), (key, value) => {
    if (value?.$column) return readColumn(parts.subarray(...value.$column));
    return value?.$bytes ? parts.subarray(...value.$bytes) : value;
  });
}

function readColumn(bytes) {
  const count = bytes.length / 4;
  const values = new Int32Array(count);
  let value = 0;
  for (let i = 0; i < count; i++) {
    const folded = bytes[i] | (bytes[count + i] << 8) | (bytes[2 * count + i] << 16) | (bytes[3 * count + i] << 24);
    values[i] = value = (value + ((folded >>> 1) ^ -(folded & 1))) | 0;
  }
  return values;
}

/** Returns how many of the indexes from 0 pass a test. Those that pass must come first. */
function countWhile(length, passes) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}
