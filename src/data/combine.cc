// The stages with several inputs: zip, concatenate and choose_from_datasets.
#include <algorithm>
#include <limits>

#include "data/stage.h"
#include "reckon/data/transformations.h"

namespace reckon {
namespace {

using Stages = std::vector<StagePtr>;

class SeveralInputs : public Cursor {
 public:
  SeveralInputs(const Stage&, const Stages& stages) : stages_(stages) {
    for (const StagePtr& stage : stages) inputs_.push_back(stage->open());
  }
  static int place_before(const Stages& stages) {
    int last = 0;
    for (const StagePtr& stage : stages) last = std::max(last, stage->place());
    return last;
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

// The last input gives the choices.
template <bool kStopsOnEmpty>
class ChoosingCursor : public ZipCursor {
 public:
  using ZipCursor::ZipCursor;

  void rewind(const Pass& pass) override {
    ZipCursor::rewind(pass);
    has_ended_.assign(inputs_.size() - 1, 0);
  }

  bool next(Record& out) override {
    while (std::ranges::count(has_ended_, 1) < (kStopsOnEmpty ? 1 : std::ssize(has_ended_))) {
      if (!inputs_.back()->next(choice_)) return false;
      const Value& choice = choice_.values(stages_.back()->types())[0];
      const int64_t i = choice.size() == 1 ? choice.number<int64_t>() : -1;
      if (i < 0 || i >= std::ssize(has_ended_)) {
        fail("choose_from_datasets has {} datasets, and the choice is {}.", has_ended_.size(), choice);
      }
      if (inputs_[i]->next(out)) {
        out.values(stages_[i]->types());
        return true;
      }
      has_ended_[i] = 1;
    }
    return false;
  }

  void save(Position& out) const override {
    ZipCursor::save(out);
    out.insert(out.end(), has_ended_.begin(), has_ended_.end());
  }

  void restore(PositionReader& position) override {
    ZipCursor::restore(position);
    for (int64_t& flag : has_ended_) flag = position.next_below(2);
  }

 private:
  Record choice_;
  std::vector<int64_t> has_ended_;
};

template <class C>
Dataset combine(std::string_view name, const Nest& structure, const Stages& stages) {
  Tensors deferred;
  for (const StagePtr& stage : stages) {
    deferred.insert(deferred.end(), stage->deferred().begin(), stage->deferred().end());
  }
  return make_dataset<C>(name, structure, stages, std::move(deferred));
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
  return combine<ZipCursor>("zip", Nest::tuple(std::move(items)), stages);
}

Dataset Dataset::zip(std::initializer_list<std::pair<const std::string, Dataset>> datasets) {
  if (datasets.size() == 0) fail("zip needs at least one dataset.");
  Stages stages;
  Nest structure;
  for (const auto& [key, dataset] : std::map<std::string, Dataset>(datasets)) {
    stages.push_back(dataset.stage_);
    structure.set(key, dataset.stage_->structure());
  }
  return combine<ZipCursor>("zip", structure, stages);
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
  return combine<ConcatenateCursor>("concatenate", with_types(first, types), {stage_, other.stage_});
}

Dataset choose_from_datasets(const std::vector<Dataset>& datasets, const Dataset& choices,
                             const ChooseOptions& options) {
  if (datasets.empty()) fail("choose_from_datasets needs at least one dataset.");
  if (const Types& types = choices.stage()->types(); types.size() != 1 || !is_integer(types[0].dtype)) {
    fail("choose_from_datasets needs integers as its choices, not {}.", describe(choices.element_spec()));
  }
  Dataset all = datasets[0];
  Stages stages;
  for (const Dataset& dataset : datasets) {
    all = all.concatenate(dataset);
    stages.push_back(dataset.stage());
  }
  stages.push_back(choices.stage());
  return options.stop_on_empty_dataset
             ? combine<ChoosingCursor<true>>("choose_from_datasets", all.element_spec(), stages)
             : combine<ChoosingCursor<false>>("choose_from_datasets", all.element_spec(), stages);
}

}  // namespace reckon
