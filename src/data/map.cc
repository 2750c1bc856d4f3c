// The stages that run a traced function on each element: map and filter.
#include <algorithm>
#include <chrono>
#include <deque>

#include "base/thread_pool.h"
#include "data/traced_function.h"
#include "reckon/ops/custom.h"

namespace reckon {
namespace {

struct MapSettings {
  TracedFunction function;
  int64_t calls = 1;
};

class MapCursor : public Cursor {
 public:
  MapCursor(const Stage& input, const MapSettings& settings) : types_(input.types()), input_(input.open()) {
    runners_.emplace_back(settings.function);
  }

  void rewind(const Pass& pass) override {
    pass_ = pass;
    read_ = 0;
    input_->rewind(pass.for_input());
  }

  bool next(Record& out) override { return apply(record_, out.fill_values()); }

  void save(Position& out) const override {
    out.insert(out.end(), {kMapTag, read_});
    input_->save(out);
  }

  void restore(PositionReader& position) override {
    position.expect(kMapTag);
    read_ = position.next();
    input_->restore(position);
  }

  SharedEpochs* shared_epochs() override { return input_->shared_epochs(); }

 protected:
  bool apply(Record& element, Values& results) {
    pass_.stop_if_cancelled();
    if (!input_->next(element)) return false;
    runners_[0].run(pass_, read_++, element.values(types_), results);
    return true;
  }

  const Types& types_;
  std::unique_ptr<Cursor> input_;
  std::deque<FunctionRunner> runners_;
  Pass pass_;
  int64_t read_ = 0;

 private:
  Record record_;
};

class FilterCursor : public MapCursor {
 public:
  using MapCursor::MapCursor;

  bool next(Record& out) override {
    while (apply(out, verdict_)) {
      if (verdict_[0].size() != 1) {
        fail("filter needs one bool for each element, and got shape {}.", verdict_[0].shape());
      }
      if (verdict_[0].number<bool>()) return true;
    }
    return false;
  }

 private:
  Values verdict_;
};

// Reads a block of elements, maps them on several threads, and hands them out in order. The size of a block follows
// the time that it takes, but shows in neither the elements nor the positions, which are those of a plain map.
class ParallelMapCursor : public MapCursor {
 public:
  ParallelMapCursor(const Stage& input, const MapSettings& settings)
      : MapCursor(input, settings), settings_(settings) {}

  void rewind(const Pass& pass) override {
    MapCursor::rewind(pass);
    given_ = filled_ = 0;
  }

  bool next(Record& out) override {
    if (given_ == filled_) map_block();
    if (given_ == filled_) return false;
    if (block_[given_].error) std::rethrow_exception(block_[given_++].error);
    out.fill_values().swap(block_[given_++].results);
    return true;
  }

  void save(Position& out) const override {
    if (given_ == filled_) return MapCursor::save(out);
    out.insert(out.end(), block_[given_].before.begin(), block_[given_].before.end());
  }

 private:
  // Long enough that waking the threads costs little, and short enough that not much memory is filled.
  static constexpr std::chrono::milliseconds kBlockTime{8};
  static constexpr int64_t kMostPerThread = 128;

  struct Task {
    Position before;
    Record element;
    Values results;
    std::exception_ptr error;
  };

  void map_block() {
    const int64_t threads =
        std::min<int64_t>(num_threads(), settings_.calls == kAutotune ? kMostThreads : settings_.calls);
    while (std::ssize(runners_) < threads) runners_.emplace_back(settings_.function);
    const auto start = std::chrono::steady_clock::now();
    const int64_t first = read_;
    read_block(threads == 1 ? 1 : threads * per_thread_);

    const int64_t count = read_ - first;
    std::atomic<int64_t> taken = 0;
    timing::Span::share_out(std::min(threads, count), [&](int64_t thread) {
      for (int64_t i = taken++; i < count; i = taken++) {
        try {
          pass_.stop_if_cancelled();
          runners_[thread].run(pass_, first + i, block_[i].element.values(types_), block_[i].results);
        } catch (...) {
          block_[i].error = std::current_exception();
        }
      }
    });
    const auto time = std::chrono::steady_clock::now() - start;
    if (time < kBlockTime / 2 && count == threads * per_thread_) {
      per_thread_ = std::min(2 * per_thread_, kMostPerThread);
    }
    if (time > 2 * kBlockTime) per_thread_ = std::max<int64_t>(per_thread_ / 2, 2);
  }

  // An error of the input ends the block, as a task that has failed already.
  void read_block(int64_t size) {
    block_.resize(size);
    given_ = filled_ = 0;
    for (Task& task : block_) {
      task.error = nullptr;
      task.before.clear();
      MapCursor::save(task.before);
      try {
        if (!input_->next(task.element)) return;
        ++read_;
      } catch (...) {
        task.error = std::current_exception();
      }
      ++filled_;
      if (task.error) return;
    }
  }

  const MapSettings& settings_;
  std::vector<Task> block_;
  int64_t per_thread_ = 2;
  size_t filled_ = 0;
  size_t given_ = 0;
};

template <class C>
Dataset derive_traced(std::string_view name, const StagePtr& input, const Nest& structure,
                      const MapSettings& settings) {
  return derive<C>(name, input, structure, settings, deferred_among(settings.function.captured));
}

// What to trace so that `fn` is called with values.
ElementFn<Nest> on_host(const ElementFn<Nest>& fn, const Nest& signature, std::string_view source) {
  return [=](const Nest& element) {
    Types types;
    for (const Tensor& tensor : signature.flatten()) types.push_back(tensor.type());
    if (types.empty()) fail("{} needs an output_signature with at least one tensor_spec.", source);
    const auto call = [=](const Tensors& tensors) {
      return conform(fn(element.with_tensors(tensors)), signature, source);
    };
    return signature.with_tensors(host_function(call, element.flatten(), types));
  };
}

}  // namespace

Dataset Dataset::map(const ElementFn<Nest>& fn, const MapOptions& options) const {
  expect_count_or_autotune("map: num_parallel_calls", options.num_parallel_calls);
  const MapSettings settings{{"map", *stage_, fn}, options.num_parallel_calls};
  const Nest& structure = settings.function.function.results;
  return settings.calls == 1 ? derive_traced<MapCursor>("map", stage_, structure, settings)
                             : derive_traced<ParallelMapCursor>("parallel map", stage_, structure, settings);
}

Dataset Dataset::filter(const ElementFn<Tensor>& predicate) const {
  const MapSettings settings{{"filter", *stage_, predicate}};
  const Tensor& verdict = settings.function.function.results;
  if (verdict.dtype() != DType::kBool || !verdict.shape().is_compatible_with({})) {
    fail("filter needs a predicate that gives a bool scalar, not {} {}.", verdict.dtype(), verdict.shape());
  }
  return derive_traced<FilterCursor>("filter", stage_, stage_->structure(), settings);
}

Dataset Dataset::host_map(const ElementFn<Nest>& fn, const Nest& output_signature, const MapOptions& options) const {
  return map(on_host(fn, output_signature, "The function of host_map"), options);
}

Dataset Dataset::host_filter(const ElementFn<Tensor>& predicate) const {
  return filter(on_host(predicate, tensor_spec({}, DType::kBool), "The predicate of host_filter"));
}

}  // namespace reckon
