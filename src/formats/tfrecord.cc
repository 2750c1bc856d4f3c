#include "formats/tfrecord.h"

#include "formats/coding.h"

namespace reckon {

void append_tfrecord(std::string& out, std::string_view payload) {
  const uint64_t length = payload.size();
  append_fixed(out, length);
  append_fixed(out, Checksum().add(length).masked());
  out += payload;
  append_fixed(out, Checksum().add(payload).masked());
}

}  // namespace reckon
