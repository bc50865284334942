// @ts-check
// The API takes one upload for an input, so several files go as a zip. Nothing in it is compressed.

const crcTable = Uint32Array.from({ length: 256 }, (_, crc) => {
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? 0xedb88320 ^ (crc >>> 1) : crc >>> 1;
  return crc;
});

/**
 * Reads a file through, and fails if it has changed on disk. Firefox would send such a file cut to its old size.
 * @param {File} file
 * @param {(bytes: Uint8Array) => void} [visit]
 */
export async function readThrough(file, visit) {
  const reader = file.stream().getReader();
  let size = 0;
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    size += chunk.value.length;
    visit?.(chunk.value);
  }
  if (size !== file.size) throw new Error(`${file.name} has changed.`);
}

/** @param {File} file */
async function crc32(file) {
  let crc = -1;
  await readThrough(file, (bytes) => {
    let sum = crc;
    for (let i = 0; i < bytes.length; i++) sum = crcTable[(sum ^ bytes[i]) & 255] ^ (sum >>> 8);
    crc = sum;
  });
  return ~crc;
}

/**
 * Writes numbers of 16 bits, the lowest byte first.
 * @param {number[]} numbers
 */
const words = (...numbers) => Uint8Array.from(numbers.flatMap((n) => [n, n >>> 8]));

/** @param {number} n of 32 bits */
const halves = (n) => [n & 0xffff, n >>> 16];

/**
 * @param {import("./files.js").Member[]} members
 * @param {import("./page.js").Reporter} report
 */
export async function zip(members, report) {
  const [version, utf8, stored, midnight, firstDay] = [20, 0x800, 0, 0, 0x21];
  const headerSize = 30;
  const content = [];
  const directory = [];
  let offset = 0;
  for (const [i, { path, file }] of members.entries()) {
    report(`Packing ${path}`, i, members.length);
    const name = new TextEncoder().encode(path);
    const size = headerSize + name.length + file.size;
    if (offset + size >= 0xffffffff) throw new RangeError("Above 4 GiB, give the files as a zip, or in parts.");
    const header = [version, utf8, stored, midnight, firstDay, ...halves(await crc32(file)), ...halves(file.size), ...halves(file.size), name.length, 0];
    content.push("PK\x03\x04", words(...header), name, file);
    directory.push("PK\x01\x02", words(version, ...header, 0, 0, 0, 0, 0, ...halves(offset)), name);
    offset += size;
  }
  const index = new Blob(directory);
  // The count overflows at 65,536 files, which the server's reader allows for.
  const end = words(0, 0, members.length, members.length, ...halves(index.size), ...halves(offset), 0);
  return new Blob([...content, index, "PK\x05\x06", end]);
}
