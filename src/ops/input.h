// The op that brings input into a graph. Datasets implement the stream, and a pass supplies the preparation.
#pragma once

#include <memory>

#include "graph/op.h"
#include "reckon/base/errors.h"

namespace reckon {

/// Work on an element that depends on nothing else, such as hashing its strings. Any thread may run it.
class Preparation {
 public:
  virtual ~Preparation() = default;
  /// Reuses the buffers that `results` holds.
  virtual void run(const Values& element, Values& results) const = 0;
};

/// The real end of a stream. Any other OutOfRange is an error, and must not end training as if all were well.
struct EndOfInput : OutOfRange {
  EndOfInput() : OutOfRange("The input has ended.") {}
};

class InputStream : public ResourceState {
 public:
  /// Swaps the next element, or what `preparation` makes of it, into `out`, whose old buffers are reused.
  /// Throws EndOfInput at the end.
  virtual void next(const std::shared_ptr<const Preparation>& preparation, Values& out) = 0;
};

/// The tensors of the next element, or with a preparation its results. `input` is a resource whose state is a stream.
Tensors get_next(const std::shared_ptr<Resource>& input, const Types& types,
                 std::shared_ptr<const Preparation> preparation = nullptr);
extern const OpDef kGetNext;

}  // namespace reckon
