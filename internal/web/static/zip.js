// @ts-check
// The API takes one upload for an input, so several files go as a zip. Nothing in it is compressed.

const crcTable = Uint32Array.from({ length: 256 }, (_, crc) => {
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? 0xedb88320 ^ (crc >>> 1) : crc >>> 1;
  return crc;
});

/** @param {File} file */
async function crc32(file) {
  const reader = file.stream().getReader();
  let crc = -1;
  for (let chunk; !(chunk = await reader.read()).done; ) {
    for (const byte of chunk.value) crc = crcTable[(crc ^ byte) & 255] ^ (crc >>> 8);
  }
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
 * @param {File[]} files
 * @param {string} title the name without its ending
 * @param {(text: string, done: number, total: number) => void} report
 */
export async function zip(files, title, report) {
  const [version, utf8, stored, midnight, firstDay] = [20, 0x800, 0, 0, 0x21];
  const members = [];
  const directory = [];
  let offset = 0;
  for (const [i, file] of files.entries()) {
    report(`Packing ${file.name}`, i, files.length);
    const name = new TextEncoder().encode(file.name);
    const crc = await crc32(file).catch(() => Promise.reject(new Error(`${file.name} cannot be read.`)));
    const header = [version, utf8, stored, midnight, firstDay, ...halves(crc), ...halves(file.size), ...halves(file.size), name.length, 0];
    const member = new Blob(["PK\x03\x04", words(...header), name, file]);
    members.push(member);
    directory.push("PK\x01\x02", words(version, ...header, 0, 0, 0, 0, 0, ...halves(offset)), name);
    offset += member.size;
  }
  if (files.length >= 0xffff || offset >= 0xffffffff) throw new Error("Above 65,534 files or 4 GiB, give them as a zip, or in parts.");
  const index = new Blob(directory);
  const end = words(0, 0, files.length, files.length, ...halves(index.size), ...halves(offset), 0);
  return new File([...members, index, "PK\x05\x06", end], title + ".zip");
}
