#include <algorithm>

#include "data/memory_watch.h"
#include "data/padding.h"
#include "data/stage.h"

namespace reckon {
namespace {

constexpr size_t kMostRows = 1 << 24;

struct BatchSettings {
  int64_t size;
  bool drop_remainder;
  std::vector<PaddedPart> paddings;  // Only for padded_batch.
};

void prefetch_to_write(const char* first, const char* end) {
  constexpr ptrdiff_t kCacheLine = 64, kMostBytes = 16 << 10;
  for (ptrdiff_t at = 0; at < std::min(end - first, kMostBytes); at += kCacheLine) {
#ifdef __x86_64__
    asm("prefetchw %0" : : "m"(first[at]));  // The builtin gives this only with a compiler flag.
#else
    __builtin_prefetch(first + at, 1);
#endif
  }
}

// Another core has read the column of an earlier batch. Each store would wait in turn for it to give up a line.
void reclaim(const Value& column) {
  if (column.size() == 0 || column.is_shared()) return;
  const auto* elements = reinterpret_cast<const char*>(column.bytes().data());
  prefetch_to_write(elements, elements + column.bytes().size());
  if (column.dtype() != DType::kString) return;
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): these are bounds, and no text is read.
  prefetch_to_write(column.string(0).data(), column.string(column.size() - 1).data());
}

// Collects packed rows, and then turns them into columns, one tensor at a time.
class BatchCursor : public Cursor {
 public:
  BatchCursor(const Stage& input, const BatchSettings& settings)
      : types_(input.types()), parts_(parts_of(input.structure())), settings_(settings), input_(input.open()) {}
  static int64_t batch_size(const BatchSettings& settings) { return settings.size; }

  void rewind(const Pass& pass) override { input_->rewind(pass); }
  void save(Position& out) const override { input_->save(out); }
  void restore(PositionReader& position) override { input_->restore(position); }
  SharedEpochs* shared_epochs() override { return input_->shared_epochs(); }

  bool next(Record& out) override {
    size_t count = 0;
    for (; std::cmp_less(count, settings_.size) && input_->next(record_); ++count) {
      if (count == rows_.size()) grow();
      rows_[count].swap(record_.packed(types_));
    }
    if (count == 0 || (settings_.drop_remainder && std::cmp_less(count, settings_.size))) return false;

    readers_.clear();
    for (size_t row = 0; row < count; ++row) readers_.emplace_back(rows_[row]);
    Values& batch = out.fill_values();
    batch.resize(types_.size());
    for (size_t i = 0; i < types_.size(); ++i) {
      if (i + 1 < types_.size()) reclaim(batch[i + 1]);
      if (parts_[i] == Part::kDense) {
        settings_.paddings.empty() ? stack(types_[i], batch[i])
                                   : settings_.paddings[i].stack(types_[i], readers_, batch[i]);
      }
      if (parts_[i] == Part::kRaggedValues) join_rows(i, batch[i], batch[i + 1]);
    }
    return true;
  }

 private:
  void grow() {
    if (rows_.size() == kMostRows) {
      fail<ResourceExhausted>("A batch can have at most {} rows. Lower batch_size.", kMostRows);
    }
    if (!memory_.has_room_after(record_.packed(types_))) {
      fail<ResourceExhausted>("A batch of over {} rows does not fit in memory. Lower batch_size.", rows_.size());
    }
    rows_.emplace_back();
  }

  void stack(const TensorType& type, Value& out) {
    const Shape shape = Unpacker(readers_[0]).shape(type);
    const int64_t width = shape.num_elements();
    out.reset(type.dtype, Shape{std::ssize(readers_)}.concatenate(shape));
    if (type.shape.is_fully_defined()) return fill(readers_, width, out);
    for (int64_t row = 0; row < std::ssize(readers_); ++row) {
      expect_same(shape, readers_[row].shape(type));
      readers_[row].elements(out, row * width, width);
    }
  }

  static void fill(std::span<Unpacker> rows, int64_t width, Value& out) {
    if (width == 1 && out.dtype() == DType::kString) {
      for (Unpacker& row : rows) out.append_string(row.string());
    } else if (width == 1) {
      visit_type(out.dtype(), [&]<class T>(T) {
        std::ranges::transform(rows, out.mutable_data<T>().begin(), [](Unpacker& row) { return row.number<T>(); });
      });
    } else {
      for (int64_t i = 0; i < std::ssize(rows); ++i) rows[i].elements(out, i * width, width);
    }
  }

  static void expect_same(const Shape& first, const Shape& other) {
    if (first != other) {
      fail("batch cannot stack elements of shapes {} and {}. Use padded_batch, or make the feature a RaggedTensor.",
           first, other);
    }
  }

  void join_rows(size_t i, Value& values, Value& splits) {
    values.reset(types_[i].dtype, {0});
    splits.reset(DType::kInt64, {1});
    splits.mutable_data<int64_t>()[0] = 0;
    for (Unpacker& reader : readers_) {
      const int64_t before = values.size(), added = reader.shape(types_[i]).num_elements();
      values.resize({before + added});
      reader.elements(values, before, added);

      const int64_t offsets = reader.shape(types_[i + 1]).num_elements();
      if (offsets == 0 || reader.number<int64_t>() != 0) {
        fail("batch: the row splits of a RaggedTensor must start at 0.");
      }
      splits.resize({splits.size() + offsets - 1});
      for (int64_t& split : splits.mutable_data<int64_t>().last(offsets - 1)) split = before + reader.number<int64_t>();
    }
  }

  const Types& types_;
  std::vector<Part> parts_;
  const BatchSettings& settings_;
  std::unique_ptr<Cursor> input_;
  Record record_;
  MemoryWatch memory_;
  std::vector<std::string> rows_;
  std::vector<Unpacker> readers_;
};

Dataset make_batches(const StagePtr& input, BatchSettings settings) {
  if (settings.size < 1) fail("batch_size is {}; it must be at least 1.", settings.size);
  const Shape first{settings.drop_remainder ? settings.size : Shape::kUnknown};
  const std::vector<Part> parts = parts_of(input->structure());
  Types types = input->types();
  for (size_t i = 0; i < types.size(); ++i) {
    const Shape& row = settings.paddings.empty() ? types[i].shape : settings.paddings[i].shape;
    types[i].shape = parts[i] == Part::kDense ? first.concatenate(row) : Shape{Shape::kUnknown};
  }
  return derive<BatchCursor>("batch", input, with_types(input->structure(), types), std::move(settings));
}

}  // namespace

Dataset Dataset::batch(int64_t batch_size, const BatchOptions& options) const {
  return make_batches(stage_, {batch_size, options.drop_remainder});
}

Dataset Dataset::padded_batch(int64_t batch_size, const PaddedBatchOptions& options) const {
  return make_batches(stage_, {batch_size, options.drop_remainder, paddings_for(stage_->structure(), options)});
}

Dataset Dataset::map_and_batch(const ElementFn<Nest>& fn, int64_t batch_size, const MapAndBatchOptions& options) const {
  return map(fn, {options.num_parallel_calls}).batch(batch_size, {options.drop_remainder});
}

std::function<Dataset(const Dataset&)> map_and_batch(const ElementFn<Nest>& fn, int64_t batch_size,
                                                     const MapAndBatchOptions& options) {
  return [=](const Dataset& input) { return input.map_and_batch(fn, batch_size, options); };
}

}  // namespace reckon
