// The stages with several inputs: zip and concatenate.
#include <limits>

#include "data/stage.h"

namespace reckon {
namespace {

using Stages = std::vector<StagePtr>;

class SeveralInputs : public Cursor {
 public:
  SeveralInputs(const Stage&, const Stages& stages) : stages_(stages) {
    for (const StagePtr& stage : stages) inputs_.push_back(stage->open());
  }

  void rewind(const Pass& pass) override {
    for (size_t i = 0; i < inputs_.size(); ++i) inputs_[i]->rewind(pass.for_input(i));
  }

 protected:
  const Stages& stages_;
  std::vector<std::unique_ptr<Cursor>> inputs_;
};

class ZipCursor : public SeveralInputs {
 public:
  using SeveralInputs::SeveralInputs;

  bool next(Record& out) override {
    std::string& packed = out.fill_packed();
    for (size_t i = 0; i < inputs_.size(); ++i) {
      if (!inputs_[i]->next(records_[i])) return false;
      packed += records_[i].packed(stages_[i]->types());
    }
    return true;
  }

  void save(Position& out) const override {
    out.insert(out.end(), {kZipTag, std::ssize(inputs_)});
    for (const auto& input : inputs_) save_nested(*input, out);
  }

  void restore(PositionReader& position) override {
    position.expect(kZipTag);
    position.expect(std::ssize(inputs_));
    for (const auto& input : inputs_) position.restore_nested(*input);
  }

 private:
  std::vector<Record> records_{stages_.size()};
};

class ConcatenateCursor : public SeveralInputs {
 public:
  ConcatenateCursor(const Stage& stage, const Stages& stages) : SeveralInputs(stage, stages) {}

  void rewind(const Pass& pass) override {
    SeveralInputs::rewind(pass);
    current_ = 0;
  }

  bool next(Record& out) override {
    while (!inputs_[current_]->next(out)) {
      if (current_ + 1 == std::ssize(inputs_)) return false;
      ++current_;
    }
    out.values(stages_[current_]->types());  // How it is packed depends on the static shapes, which may differ.
    return true;
  }

  void save(Position& out) const override {
    out.insert(out.end(), {kConcatenateTag, current_});
    inputs_[current_]->save(out);
  }

  void restore(PositionReader& position) override {
    position.expect(kConcatenateTag);
    current_ = position.next_below(std::ssize(inputs_));
    inputs_[current_]->restore(position);
  }

 private:
  int64_t current_ = 0;
};

template <class C>
Dataset combine(const Nest& structure, const Stages& stages) {
  Tensors deferred;
  for (const StagePtr& stage : stages) {
    deferred.insert(deferred.end(), stage->deferred().begin(), stage->deferred().end());
  }
  return make_dataset<C>(structure, stages, std::move(deferred));
}

// The most that can be said of a shape that is either `a` or `b`.
Shape either_shape(const Shape& a, const Shape& b) {
  if (a.rank() != b.rank()) return Shape::unknown_rank();
  Shape shape = a;
  for (int axis = 0; axis < a.rank(); ++axis) {
    if (a[axis] != b[axis]) shape = shape.with(axis, Shape::kUnknown);
  }
  return shape;
}

}  // namespace

Dataset Dataset::zip(const std::vector<Dataset>& datasets) {
  if (datasets.empty()) fail("zip needs at least one dataset.");
  Stages stages;
  std::vector<Nest> items;
  for (const Dataset& dataset : datasets) {
    stages.push_back(dataset.stage_);
    items.push_back(dataset.stage_->structure());
  }
  return combine<ZipCursor>(Nest::tuple(std::move(items)), stages);
}

Dataset Dataset::zip(std::initializer_list<std::pair<const std::string, Dataset>> datasets) {
  if (datasets.size() == 0) fail("zip needs at least one dataset.");
  Stages stages;
  Nest structure;
  for (const auto& [key, dataset] : std::map<std::string, Dataset>(datasets)) {
    stages.push_back(dataset.stage_);
    structure.set(key, dataset.stage_->structure());
  }
  return combine<ZipCursor>(structure, stages);
}

Dataset Dataset::enumerate(int64_t start) const {
  return zip(range(start, std::numeric_limits<int64_t>::max()), *this);
}

Dataset Dataset::concatenate(const Dataset& other) const {
  const Nest &first = stage_->structure(), &second = other.stage_->structure();
  if (!is_same_but_for_shapes(first, second)) {
    fail("concatenate needs elements of one structure and dtypes, not {} and {}. Map one into the other's form.",
         describe(first), describe(second));
  }
  Types types = stage_->types();
  for (size_t i = 0; i < types.size(); ++i) {
    types[i].shape = either_shape(types[i].shape, other.stage_->types()[i].shape);
  }
  return combine<ConcatenateCursor>(with_types(first, types), {stage_, other.stage_});
}

}  // namespace reckon
