#include <algorithm>

#include "base/fingerprint.h"
#include "data/stage.h"
#include "ops/checks.h"
#include "runtime/plan.h"

namespace reckon {
namespace {

struct Table {
  Values values;
  std::vector<Part> parts;
  int64_t rows = 0;
  uint64_t signature = 0;  // Of the sizes and the first elements, which tells most tables apart at no cost.
};

class SliceCursor : public Cursor {
 public:
  SliceCursor(const Table& table, const Types& types) : table_(table), types_(types) {}

  void rewind(const Pass&) override { row_ = 0; }

  bool next(Record& out) override {
    if (row_ >= table_.rows) return false;
    Packer packer(out.fill_packed());
    for (size_t i = 0; i < types_.size(); ++i) {
      const Value& value = table_.values[i];
      if (table_.parts[i] == Part::kDense) {
        packer.elements(value, row_ * (value.size() / table_.rows), value.size() / table_.rows);
      } else if (table_.parts[i] == Part::kRaggedValues) {
        const auto splits = table_.values[i + 1].data<int64_t>();
        const int64_t length = splits[row_ + 1] - splits[row_];
        packer.shape(types_[i], {length});
        packer.elements(value, splits[row_], length);
        packer.number<int64_t>(0);
        packer.number(length);
      }
    }
    ++row_;
    return true;
  }

  void save(Position& out) const override {
    out.insert(out.end(), {kSlicesTag, static_cast<int64_t>(table_.signature), row_});
  }

  void restore(PositionReader& position) override {
    position.expect(kSlicesTag);
    position.expect(static_cast<int64_t>(table_.signature));
    row_ = position.next();
  }

 private:
  const Table& table_;
  const Types& types_;
  int64_t row_ = 0;
};

class SliceStage : public Stage {
 public:
  SliceStage(Nest structure, Table table) : Stage(std::move(structure)), table_(std::move(table)) {}
  [[nodiscard]] std::unique_ptr<Cursor> open() const override { return std::make_unique<SliceCursor>(table_, types()); }

 private:
  Table table_;
};

uint64_t signature_of(const Value& value) {
  std::string start;
  Packer(start).elements(value, 0, std::min<int64_t>(value.size(), 1024));
  return fingerprint_cat64(fingerprint64(start), value.size());
}

int64_t rows_of(const Table& table, size_t i) {
  const Value& value = table.values[i];
  if (value.shape().rank() == 0) fail("from_tensor_slices cannot slice the scalar {}.", value);
  if (table.parts[i] == Part::kDense) return value.shape()[0];
  if (!are_row_splits(value.data<int64_t>(), table.values[i - 1].size())) {
    fail("from_tensor_slices: the row splits {} must rise from 0 to the number of values.", value);
  }
  return value.size() - 1;
}

}  // namespace

Dataset Dataset::from_tensor_slices(const Nest& tensors) {
  Table table{.parts = parts_of(tensors), .rows = Shape::kUnknown};
  Tensors element;
  for (const Tensor& tensor : tensors.flatten()) {
    const size_t i = table.values.size();
    const Value& value = table.values.emplace_back(evaluate_constant(tensor, "The input of from_tensor_slices"));
    table.signature = fingerprint_cat64(table.signature, signature_of(value));
    if (table.parts[i] == Part::kRaggedValues) {
      element.push_back(stand_in({value.dtype(), {Shape::kUnknown}}));
      continue;
    }
    element.push_back(stand_in({value.dtype(), table.parts[i] == Part::kDense ? value.shape().slice(1) : Shape{2}}));
    const int64_t rows = rows_of(table, i);
    if (table.rows != Shape::kUnknown && rows != table.rows) {
      fail("from_tensor_slices needs equally many rows in each tensor, not {} and {}.", table.rows, rows);
    }
    table.rows = rows;
  }
  return Dataset(std::make_shared<SliceStage>(tensors.with_tensors(element), std::move(table)));
}

}  // namespace reckon
