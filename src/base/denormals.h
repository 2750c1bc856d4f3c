#pragma once

#include <cstdint>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace reckon {

/// Makes this thread treat denormal floats as zero while the object lives, as TF's kernels do. Decaying optimizer
/// state reaches that range, where each operation costs a hundred cycles.
class FlushDenormals {
 public:
  FlushDenormals() { write(saved_ | kFlushBits); }
  ~FlushDenormals() { write(saved_); }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

 private:
#if defined(__x86_64__)
  static constexpr uint64_t kFlushBits = 0x8040;  // MXCSR's flush-to-zero and denormals-are-zero.
  static uint64_t read() { return _mm_getcsr(); }
  static void write(uint64_t bits) { _mm_setcsr(static_cast<unsigned>(bits)); }
#elif defined(__aarch64__)
  static constexpr uint64_t kFlushBits = 1 << 24;  // FPCR's flush-to-zero.
  static uint64_t read() { return __builtin_aarch64_get_fpcr64(); }
  static void write(uint64_t bits) { __builtin_aarch64_set_fpcr64(bits); }
#else
  static constexpr uint64_t kFlushBits = 0;
  static uint64_t read() { return 0; }
  static void write(uint64_t) {}
#endif

  uint64_t saved_ = read();
};

}  // namespace reckon
