#pragma once

namespace reckon {

/// TF's compression types "", "GZIP" and "ZLIB".
enum class Compression { kNone, kGzip, kZlib };

}  // namespace reckon
