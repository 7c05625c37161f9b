// The two WASI calls that a profile needs.

@external("wasi_snapshot_preview1", "fd_read")
declare function fd_read(fd: u32, vectors: usize, count: u32, moved: usize): u32;

@external("wasi_snapshot_preview1", "fd_write")
declare function fd_write(fd: u32, vectors: usize, count: u32, moved: usize): u32;

// One vector, which is an address and a length, and then the count of bytes moved.
const call = memory.data(12);

export function readStdin(): string {
  const chunk: usize = 1 << 16;
  let buffer = heap.alloc(chunk);
  let size: usize = 0;
  while (true) {
    store<usize>(call, buffer + size);
    store<usize>(call + 4, chunk);
    if (fd_read(0, call, 1, call + 8) != 0) unreachable();
    const moved = load<usize>(call + 8);
    if (moved == 0) break;
    size += moved;
    buffer = heap.realloc(buffer, size + chunk);
  }
  return String.UTF8.decodeUnsafe(buffer, size);
}

export function writeStdout(text: string): void {
  const bytes = String.UTF8.encode(text);
  store<usize>(call, changetype<usize>(bytes));
  store<usize>(call + 4, bytes.byteLength);
  if (fd_write(1, call, 1, call + 8) != 0) unreachable();
}
