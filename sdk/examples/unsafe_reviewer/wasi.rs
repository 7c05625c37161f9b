//! The two WASI calls that a profile needs. With the wasm32-wasip1 target, std::io does the same.

#[repr(C)]
struct Vector(*const u8, usize);

#[link(wasm_import_module = "wasi_snapshot_preview1")]
extern "C" {
    fn fd_read(fd: u32, vectors: *const Vector, count: usize, moved: *mut usize) -> u32;
    fn fd_write(fd: u32, vectors: *const Vector, count: usize, moved: *mut usize) -> u32;
}

pub fn read_stdin() -> Vec<u8> {
    let (mut all, mut chunk) = (Vec::new(), vec![0u8; 1 << 16]);
    loop {
        let mut moved: usize = 0;
        // SAFETY: the vector is the chunk, which outlives the call.
        assert_eq!(unsafe { fd_read(0, &Vector(chunk.as_mut_ptr(), chunk.len()), 1, &mut moved) }, 0);
        if moved == 0 {
            return all;
        }
        all.extend_from_slice(&chunk[..moved]);
    }
}

pub fn write_stdout(text: &str) {
    // SAFETY: the vector is the text, which outlives the call.
    assert_eq!(unsafe { fd_write(1, &Vector(text.as_ptr(), text.len()), 1, &mut 0) }, 0);
}
