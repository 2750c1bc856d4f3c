// Tensors in memory, whole or row by row: from_tensors, from_tensor_slices and unbatch.
#include <algorithm>

#include "base/fingerprint.h"
#include "data/stage.h"
#include "ops/checks.h"
#include "reckon/data/numpy_input.h"

namespace reckon {
namespace {

// Of the sizes and the first elements, which tells most tables apart at no cost.
int64_t signature_of(const Values& values) {
  uint64_t signature = 0;
  for (const Value& value : values) {
    std::string start;
    Packer(start).elements(value, 0, std::min<int64_t>(value.size(), 1024));
    signature = fingerprint_cat64(signature, fingerprint_cat64(fingerprint64(start), value.size()));
  }
  return static_cast<int64_t>(signature);
}

// Cuts tensors into rows. `caller` is for errors.
class Slicer {
 public:
  Slicer(std::string_view caller, const Nest& whole) : caller_(caller), parts_(parts_of(whole)) {
    int64_t rows = Shape::kUnknown;
    for (const Tensor& tensor : whole.flatten()) {
      const Part part = parts_[types_.size()];
      agree(rows, rows_in(part, tensor.shape()));
      types_.push_back({tensor.dtype(), part == Part::kDense ? tensor.shape().slice(1)
                                                             : Shape{part == Part::kRowSplits ? 2 : Shape::kUnknown}});
    }
  }

  /// Of one row.
  [[nodiscard]] const Types& types() const { return types_; }

  /// Checks the values too.
  [[nodiscard]] int64_t count_rows(const Values& values) const {
    int64_t rows = Shape::kUnknown;
    for (size_t i = 0; i < values.size(); ++i) {
      if (parts_[i] == Part::kRowSplits && !are_row_splits(values[i].data<int64_t>(), values[i - 1].size())) {
        fail("{}: the row splits {} must rise from 0 to the number of values.", caller_, values[i]);
      }
      agree(rows, rows_in(parts_[i], values[i].shape()));
    }
    return rows;
  }

  void pack_row(const Values& values, int64_t row, std::string& out) const {
    Packer packer(out);
    for (size_t i = 0; i < values.size(); ++i) {
      const Value& value = values[i];
      if (parts_[i] == Part::kDense) {
        const int64_t width = value.size() / value.shape()[0];
        if (!types_[i].shape.is_fully_defined()) packer.shape(types_[i], value.shape().slice(1));
        packer.elements(value, row * width, width);
      } else if (parts_[i] == Part::kRaggedValues) {
        const auto splits = values[i + 1].data<int64_t>();
        const int64_t length = splits[row + 1] - splits[row];
        packer.shape(types_[i], {length});
        packer.elements(value, splits[row], length);
        packer.number<int64_t>(0);
        packer.number(length);
      }
    }
  }

 private:
  [[nodiscard]] int64_t rows_in(Part part, const Shape& shape) const {
    if (shape.rank() == 0) fail("{} cannot slice a scalar. Each tensor needs a first axis, with its rows.", caller_);
    if (part == Part::kRaggedValues) return Shape::kUnknown;
    return part == Part::kDense ? shape[0] : rows_of_splits(shape);
  }

  void agree(int64_t& rows, int64_t other) const {
    if (rows != Shape::kUnknown && other != Shape::kUnknown && other != rows) {
      fail("{} needs equally many rows in each tensor, not {} and {}.", caller_, rows, other);
    }
    rows = std::max(rows, other);
  }

  std::string_view caller_;
  std::vector<Part> parts_;
  Types types_;
};

struct TableSettings {
  Arguments tensors;
  std::optional<Slicer> slicer;  // Unset: the tensors are one element.
};

class TableCursor : public Cursor {
 public:
  TableCursor(const Stage& stage, const TableSettings& settings)
      : settings_(settings), is_deferred_(!stage.deferred().empty()) {}

  void rewind(const Pass& pass) override {
    row_ = 0;
    if (!values_.empty() && !is_deferred_) return;
    values_.clear();
    for (const Argument& tensor : settings_.tensors) values_.push_back(tensor.in(pass));
    rows_ = settings_.slicer ? settings_.slicer->count_rows(values_) : 1;
    signature_ = signature_of(values_);
  }

  bool next(Record& out) override {
    if (row_ >= rows_) return false;
    if (settings_.slicer) {
      settings_.slicer->pack_row(values_, row_, out.fill_packed());
    } else {
      out.fill_values() = values_;
    }
    ++row_;
    return true;
  }

  void save(Position& out) const override { out.insert(out.end(), {kSlicesTag, signature_, row_}); }

  void restore(PositionReader& position) override {
    position.expect(kSlicesTag);
    position.expect(signature_);
    row_ = position.next_below(rows_ + 1);
  }

 private:
  const TableSettings& settings_;
  const bool is_deferred_;
  Values values_;
  int64_t signature_ = 0;
  int64_t rows_ = 0;
  int64_t row_ = 0;
};

class UnbatchCursor : public Cursor {
 public:
  UnbatchCursor(const Stage& input, const Slicer& slicer)
      : types_(input.types()), slicer_(slicer), input_(input.open()) {}
  static int64_t batch_size(const Slicer&) { return Shape::kUnknown; }

  void rewind(const Pass& pass) override {
    input_->rewind(pass);
    row_ = rows_ = 0;
  }

  bool next(Record& out) override {
    while (row_ == rows_) {
      if (!read_batch()) return false;
    }
    slicer_.pack_row(batch_.values(types_), row_++, out.fill_packed());
    return true;
  }

  void save(Position& out) const override {
    out.insert(out.end(), {kUnbatchTag, row_ == rows_ ? 0 : row_});
    if (row_ == rows_) return input_->save(out);
    out.insert(out.end(), before_batch_.begin(), before_batch_.end());
  }

  void restore(PositionReader& position) override {
    position.expect(kUnbatchTag);
    const int64_t row = position.next();
    input_->restore(position);
    if (row != 0 && (!read_batch() || row < 0 || row > rows_)) throw InputChanged();
    row_ = row;
  }

 private:
  bool read_batch() {
    before_batch_.clear();
    input_->save(before_batch_);
    if (!input_->next(batch_)) return false;
    rows_ = slicer_.count_rows(batch_.values(types_));
    row_ = 0;
    return true;
  }

  const Types& types_;
  const Slicer& slicer_;
  std::unique_ptr<Cursor> input_;
  Record batch_;
  Position before_batch_;
  int64_t rows_ = 0;
  int64_t row_ = 0;
};

// `tensors` with the types that they turn out to have.
Nest settled(const Nest& tensors, const Arguments& arguments) {
  Types types(arguments.size());
  std::ranges::transform(arguments, types.begin(), [](const Argument& argument) { return argument.tensor().type(); });
  return with_types(tensors, types);
}

// Also gives the number of rows, unless that is not known yet.
std::pair<Dataset, int64_t> slice_table(std::string_view caller, const Nest& tensors) {
  const Arguments arguments = to_arguments(tensors.flatten(), fmt::format("The input of {}", caller));
  const Slicer slicer(caller, settled(tensors, arguments));
  const Tensors deferred = deferred_among(arguments);
  const Dataset dataset = make_dataset<TableCursor>("from_tensor_slices", with_types(tensors, slicer.types()),
                                                    TableSettings{arguments, slicer}, deferred);
  if (!deferred.empty()) return {dataset, Shape::kUnknown};
  Values values(arguments.size());
  std::ranges::transform(arguments, values.begin(), [](const Argument& argument) { return argument.in({}); });
  return {dataset, slicer.count_rows(values)};
}

}  // namespace

Dataset Dataset::from_tensors(const Nest& tensors) {
  const Arguments arguments = to_arguments(tensors.flatten(), "The input of from_tensors");
  return make_dataset<TableCursor>("from_tensors", settled(tensors, arguments), TableSettings{arguments},
                                   deferred_among(arguments));
}

Dataset Dataset::from_tensor_slices(const Nest& tensors) { return slice_table("from_tensor_slices", tensors).first; }

Dataset Dataset::unbatch() const {
  const Slicer slicer("unbatch", stage_->structure());
  return derive<UnbatchCursor>("unbatch", stage_, with_types(stage_->structure(), slicer.types()), slicer);
}

std::function<Dataset()> numpy_input_fn(const Nest& x, const Nest& y, const NumpyInputOptions& options) {
  if (x.flatten().empty()) fail("numpy_input_fn: x is empty. Give it a tensor, or a map of them.");
  if (options.num_epochs.value_or(1) < 1) {
    fail("numpy_input_fn: num_epochs is {}; it must be at least 1, or unset.", *options.num_epochs);
  }
  const auto [rows, count] = slice_table("numpy_input_fn", y.is_none() ? x : Nest::tuple({x, y}));
  const Dataset epoch = options.shuffle && count > 1 ? rows.shuffle(count) : rows;
  return [batches = epoch.repeat(options.num_epochs).batch(options.batch_size)] { return batches; };
}

}  // namespace reckon
