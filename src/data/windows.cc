// sliding_window_batch and group_by_window. A window travels as a vector of packed elements, whose shapes may differ,
// and a flat_map makes a dataset of it again.
#include <algorithm>
#include <deque>

#include "data/traced_function.h"
#include "data/wrapping_cursor.h"
#include "reckon/data/transformations.h"

namespace reckon {
namespace {

class UnpackingCursor : public ForwardingCursor {
 public:
  UnpackingCursor(const Stage& input, std::nullptr_t) : ForwardingCursor(input) {}

  bool next(Record& out) override {
    if (!input_->next(record_)) return false;
    out.fill_packed() = record_.values(types_)[0].string(0);
    return true;
  }

 private:
  Record record_;
};

Dataset elements_of(const Tensor& window, const Dataset& input) {
  return derive<UnpackingCursor>("window's elements", Dataset::from_tensor_slices(window).stage(),
                                 input.stage()->structure(), nullptr);
}

Tensor window_spec() { return tensor_spec({Shape::kUnknown}, DType::kString); }

struct SlideSettings {
  int64_t size;
  WindowOptions options;
};

class SlidingCursor : public ReplayingCursor {
 public:
  SlidingCursor(const Stage& input, const SlideSettings& settings)
      : ReplayingCursor(input), size_(settings.size), options_(settings.options) {}

 private:
  void start() override {
    held_.clear();
    first_ = 0;
  }

  [[nodiscard]] int64_t rows_held() const { return (std::ssize(held_) + options_.stride - 1) / options_.stride; }

  bool produce(Record& out) override {
    while (rows_held() < size_ && read(record_)) {
      if (elements_read() > first_) held_.push_back(std::move(record_.packed(types_)));
    }
    const int64_t rows = rows_held();
    if (rows == 0 || (options_.drop_remainder && rows < size_)) return false;

    Values& values = out.fill_values();
    values.resize(1);
    values[0].reset(DType::kString, {rows});
    for (int64_t row = 0; row < rows; ++row) values[0].append_string(held_[row * options_.stride]);
    held_.erase(held_.begin(), held_.begin() + std::min(options_.shift, std::ssize(held_)));
    first_ += options_.shift;
    return true;
  }

  const int64_t size_;
  const WindowOptions options_;
  Record record_;
  std::deque<std::string> held_;
  int64_t first_ = 0;  // The index of the next window's first element.
};

// The function gives an element's key, and the size of that key's windows.
class GroupingCursor : public ReplayingCursor {
 public:
  GroupingCursor(const Stage& input, const TracedFunction& function) : ReplayingCursor(input), runner_(function) {}

 private:
  using Groups = std::map<int64_t, std::vector<std::string>>;

  void start() override { groups_.clear(); }

  bool produce(Record& out) override {
    while (read(record_)) {
      runner_.run(pass_, elements_read(), record_.values(types_), results_);
      if (results_[0].size() != 1 || results_[1].size() != 1 || results_[1].number<int64_t>() < 1) {
        fail("group_by_window needs one key and one positive size, not {} and {}.", results_[0], results_[1]);
      }
      const auto group = groups_.try_emplace(results_[0].number<int64_t>()).first;
      group->second.push_back(std::move(record_.packed(types_)));
      if (std::ssize(group->second) >= results_[1].number<int64_t>()) return give(group, out);
    }
    return !groups_.empty() && give(groups_.begin(), out);
  }

  bool give(Groups::iterator group, Record& out) {
    Values& values = out.fill_values();
    values = {Value::scalar(group->first), Value(DType::kString, {std::ssize(group->second)})};
    for (const std::string& element : group->second) values[1].append_string(element);
    groups_.erase(group);
    return true;
  }

  FunctionRunner runner_;
  Record record_;
  Values results_;
  Groups groups_;
};

Tensor integer_scalar(const Tensor& given, std::string_view what) {
  Tensor tensor = adapt_literal(given, DType::kInt64);
  if (!is_integer(tensor.dtype()) || !tensor.shape().is_compatible_with({})) {
    fail("group_by_window: the {} must be an integer scalar, not {} {}.", what, tensor.dtype(), tensor.shape());
  }
  return tensor;
}

}  // namespace

Dataset sliding_window_batch(const Dataset& input, int64_t size, const WindowOptions& options) {
  if (std::min({size, options.shift, options.stride}) < 1) {
    fail("A window's size, shift and stride are {}, {} and {}; each must be at least 1.", size, options.shift,
         options.stride);
  }
  const auto stack = [&](const Tensor& window) {
    return elements_of(window, input).batch(size, {options.drop_remainder});
  };
  return derive<SlidingCursor>("window", input.stage(), window_spec(), SlideSettings{size, options}).flat_map(stack);
}

Dataset group_by_window(const Dataset& input, const ElementFn<Tensor>& key_fn,
                        const std::function<Dataset(const Tensor&, const Dataset&)>& reduce_fn,
                        const std::function<Tensor(const Tensor&)>& window_size_fn) {
  const TracedFunction function("group_by_window", *input.stage(), [&](const Nest& element) {
    const Tensor key = integer_scalar(key_fn(element), "key");
    return Nest::tuple({key, integer_scalar(window_size_fn(key), "window's size")});
  });
  const Nest structure = Nest::tuple({tensor_spec({}, DType::kInt64), window_spec()});
  return derive<GroupingCursor>("group_by_window", input.stage(), structure, function,
                                deferred_among(function.captured))
      .flat_map([&](const Tensor& key, const Tensor& window) { return reduce_fn(key, elements_of(window, input)); });
}

}  // namespace reckon
