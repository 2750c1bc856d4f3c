#include "data/stage.h"

#include "ops/input.h"

namespace reckon {

Stage::Stage(Nest structure, Tensors deferred) : structure_(std::move(structure)), deferred_(std::move(deferred)) {
  for (const Tensor& tensor : structure_.flatten()) {
    if (tensor.dtype() == DType::kVoid) {
      fail("An element of a dataset cannot hold {}, which has no value.", quote(tensor.name()));
    }
    types_.push_back({tensor.dtype(), tensor.shape()});
  }
  if (types_.empty()) fail("An element of a dataset needs at least one tensor.");
}

timing::Activity stage_activity(std::string_view name, int place) {
  return timing::Activity({.kind = timing::Kind::kStage, .name = std::string(name), .place = place});
}

void save_nested(const Cursor& cursor, Position& out) {
  out.push_back(0);
  const size_t first = out.size();
  cursor.save(out);
  out[first - 1] = static_cast<int64_t>(out.size() - first);
}

void PositionReader::restore_nested(Cursor& cursor) {
  const int64_t size = next_below(std::ssize(rest_));
  PositionReader nested(std::exchange(rest_, rest_.subspan(size)).first(size), how_);
  cursor.restore(nested);
}

std::exception_ptr current_cursor_error() {
  try {
    throw;
  } catch (const EndOfInput&) {
    return std::make_exception_ptr(OutOfRange("A dataset's function has read another iterator past its end."));
  } catch (...) {
    return std::current_exception();
  }
}

void expect_count_or_autotune(std::string_view option, int64_t count) {
  if (count < 1 && count != kAutotune) fail("{} is {}; it must be at least 1, or kAutotune.", option, count);
}

}  // namespace reckon
