// The ways to read a dataset. Each stage is in a file of its own.
#include "reckon/data/dataset.h"

#include "data/read_ahead.h"
#include "graph/eager_seed.h"
#include "graph/graph_state.h"
#include "ops/graph_seed.h"

namespace reckon {
namespace {

// A dataset as eager code reads it: on the caller's thread, and no further than it asks.
class DirectStream : public InputStream {
 public:
  explicit DirectStream(StagePtr stage) : stage_(std::move(stage)), cursor_(stage_->open()) {
    cursor_->rewind({.seed = draw_eager_seed(), .epoch = stage_->next_eager_epoch(), .is_eager = true});
  }

  /// Null at the end.
  Values* read() {
    if (error_) std::rethrow_exception(error_);
    try {
      return cursor_->next(record_) ? &record_.values(stage_->types()) : nullptr;
    } catch (...) {
      std::rethrow_exception(error_ = current_cursor_error());
    }
  }

  void next(const std::shared_ptr<const Preparation>& preparation, Values& out) override {
    Values* element = read();
    if (element == nullptr) throw EndOfInput();
    preparation ? preparation->run(*element, out) : out.swap(*element);
  }

 private:
  StagePtr stage_;
  std::unique_ptr<Cursor> cursor_;
  Record record_;
  std::exception_ptr error_;
};

class EagerIteratorResource : public Resource {
 public:
  explicit EagerIteratorResource(const StagePtr& stage) : Resource("Iterator"), stream_(stage) {}
  [[nodiscard]] std::unique_ptr<ResourceState> make_state(uint64_t) const override { return nullptr; }
  [[nodiscard]] ResourceState* eager_state() const override { return &stream_; }

 private:
  mutable DirectStream stream_;
};

StagePtr readable(const StagePtr& stage) {
  if (!stage->deferred().empty()) {
    fail<FailedPrecondition>(
        "This dataset depends on the element of a flat_map or interleave, so only that can read it. Return it from the "
        "function.");
  }
  return stage;
}

}  // namespace

Nest Iterator::get_next() const { return stage_->structure().with_tensors(reckon::get_next(stream_, stage_->types())); }

Iterator Dataset::make_one_shot_iterator() const {
  GraphState* graph = current_graph();
  if (graph == nullptr) return {stage_, std::make_shared<EagerIteratorResource>(readable(stage_))};
  const auto resource =
      std::make_shared<DatasetResource>(graph->resource_names.claim("Iterator"), readable(stage_), graph_seed());
  graph->resources.push_back(resource);
  return {stage_, resource};
}

Nest Dataset::get_next() const {
  require_graph("Dataset::get_next");
  return make_one_shot_iterator().get_next();
}

NestIterator Dataset::begin() const {
  return NestIterator(
      [stage = stage_, stream = std::make_shared<DirectStream>(readable(stage_))]() -> std::optional<Nest> {
        const Values* element = stream->read();
        if (element == nullptr) return std::nullopt;
        return stage->structure().with_tensors(to_tensors(*element));
      });
}

Nest Dataset::element_spec() const { return with_types(stage_->structure(), stage_->types()); }

}  // namespace reckon
