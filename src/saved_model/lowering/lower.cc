#include "saved_model/lowering/lower.h"

namespace reckon {

LoweredModel lower_to_tf(const Signatures&, const std::map<std::string, Value>&, const Assets&) {
  fail<Unimplemented>("No op has a lowering to TensorFlow's yet.");
}

}  // namespace reckon
