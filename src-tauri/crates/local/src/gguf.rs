//! Writes a GGUF file: its header through llama.cpp, then each tensor as it is converted.

use std::ffi::CString;
use std::fs::{File, OpenOptions};
use std::io::Write;
use std::path::Path;
use std::{ptr, thread};

use anyhow::{Result, ensure};
use llama_cpp_sys_2 as sys;

use crate::model::c_path;

pub enum Value<'a> {
    Count(u32),
    Real(f32),
    Flag(bool),
    Text(&'a str),
    Texts(&'a [String]),
    Integers(&'a [i32]),
}

#[derive(Clone, Copy)]
pub struct Layout {
    pub rows: usize,
    pub columns: usize,
    pub kind: sys::ggml_type,
}

pub struct Writer {
    file: File,
    alignment: usize,
}

impl Writer {
    /// Writes the header. The tensors must follow in the order given.
    pub fn create(path: &Path, values: &[(&str, Value)], tensors: &[(&str, Layout)]) -> Result<Self> {
        // SAFETY: gguf copies every key, value and description; both contexts are freed only after their last use.
        let alignment = unsafe {
            let header = sys::gguf_init_empty();
            for (key, value) in values {
                let key = CString::new(*key)?;
                let key = key.as_ptr();
                match *value {
                    Value::Count(count) => sys::gguf_set_val_u32(header, key, count),
                    Value::Real(real) => sys::gguf_set_val_f32(header, key, real),
                    Value::Flag(flag) => sys::gguf_set_val_bool(header, key, flag),
                    Value::Text(text) => sys::gguf_set_val_str(header, key, CString::new(text)?.as_ptr()),
                    Value::Integers(all) => {
                        sys::gguf_set_arr_data(header, key, sys::GGUF_TYPE_INT32, all.as_ptr().cast(), all.len())
                    }
                    Value::Texts(all) => {
                        let owned = all.iter().map(|text| CString::new(&**text)).collect::<Result<Vec<_>, _>>()?;
                        let mut pointers: Vec<_> = owned.iter().map(|text| text.as_ptr()).collect();
                        sys::gguf_set_arr_str(header, key, pointers.as_mut_ptr(), pointers.len());
                    }
                }
            }
            let mem_size = sys::ggml_tensor_overhead() * tensors.len();
            let arena = sys::ggml_init(sys::ggml_init_params { mem_size, mem_buffer: ptr::null_mut(), no_alloc: true });
            for &(name, layout) in tensors {
                let block = sys::ggml_blck_size(layout.kind) as usize;
                ensure!(layout.columns.is_multiple_of(block), "The rows of {name} are not a multiple of {block} long.");
                let tensor = sys::ggml_new_tensor_2d(arena, layout.kind, layout.columns as i64, layout.rows as i64);
                sys::gguf_add_tensor(header, sys::ggml_set_name(tensor, CString::new(name)?.as_ptr()));
            }
            let written = sys::gguf_write_to_file(header, c_path(path)?.as_ptr(), true);
            let alignment = sys::gguf_get_alignment(header);
            sys::gguf_free(header);
            sys::ggml_free(arena);
            ensure!(written, "{} could not be written.", path.display());
            alignment
        };
        Ok(Self { file: OpenOptions::new().append(true).open(path)?, alignment })
    }

    /// Writes the next tensor, sharing its rows among the cores.
    pub fn tensor(&mut self, layout: Layout, fill_row: impl Fn(usize, &mut [f32]) + Sync) -> Result<()> {
        let Layout { rows, columns, kind } = layout;
        let row_bytes = unsafe { sys::ggml_row_size(kind, columns as i64) };
        let mut stored = vec![0_u8; row_bytes * rows];
        let share = rows.div_ceil(thread::available_parallelism().map_or(1, usize::from));
        let convert = |first: usize, stored: &mut [u8]| {
            let mut row = vec![0.0; columns];
            for (index, stored) in (first..).zip(stored.chunks_mut(row_bytes)) {
                fill_row(index, &mut row);
                let (from, to) = (row.as_ptr(), stored.as_mut_ptr().cast());
                // SAFETY: both buffers hold one row.
                unsafe { sys::ggml_quantize_chunk(kind, from, to, 0, 1, columns as i64, ptr::null()) };
            }
        };
        thread::scope(|scope| {
            for (part, stored) in stored.chunks_mut(share * row_bytes).enumerate() {
                scope.spawn(move || convert(part * share, stored));
            }
        });
        stored.resize(stored.len().next_multiple_of(self.alignment), 0);
        Ok(self.file.write_all(&stored)?)
    }

    pub fn finish(self) -> Result<()> {
        Ok(self.file.sync_all()?)
    }
}
