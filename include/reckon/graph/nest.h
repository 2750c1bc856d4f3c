#pragma once

#include <initializer_list>
#include <iosfwd>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "reckon/graph/tensor.h"

namespace reckon {

/// A tensor, a ragged tensor, a tuple or map of nests, or nothing. Features, labels, predictions and the elements of
/// a Dataset are nests. Asking for what a nest is not throws InvalidArgument.
///   Nest features = {{"age", ages}, {"tags", RaggedTensor{tags, splits}}};
///   Nest element = Nest::tuple({features, labels});
class Nest {
 public:
  enum class Kind { kNone, kTensor, kRagged, kTuple, kMap };

  Nest() = default;
  /// Nothing, if the tensor is not defined.
  Nest(Tensor tensor);
  Nest(RaggedTensor ragged);
  Nest(std::initializer_list<std::pair<const std::string, Nest>> entries);
  static Nest map(const std::map<std::string, Nest>& entries);
  static Nest tuple(std::vector<Nest> items);

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] bool is_none() const { return kind_ == Kind::kNone; }

  [[nodiscard]] const Tensor& tensor() const;
  operator const Tensor&() const { return tensor(); }
  [[nodiscard]] RaggedTensor ragged() const;

  /// A tuple's items, or a map's values in the order of its keys.
  [[nodiscard]] const std::vector<Nest>& items() const { return items_; }
  /// A map's keys, sorted.
  [[nodiscard]] const std::vector<std::string>& keys() const { return keys_; }
  [[nodiscard]] bool contains(std::string_view key) const;
  [[nodiscard]] const Nest& at(std::string_view key) const;
  [[nodiscard]] const Nest& at(size_t index) const;
  /// Adds or replaces an entry of a map, or turns nothing into a map.
  void set(const std::string& key, Nest value);
  /// Removes an entry of a map, and returns it.
  Nest pop(std::string_view key);

  /// All tensors, depth first. A ragged one gives its values and then its row splits.
  [[nodiscard]] Tensors flatten() const;
  /// The inverse: this structure around other tensors.
  [[nodiscard]] Nest with_tensors(const Tensors& tensors) const;

 private:
  [[noreturn]] void refuse(std::string_view wanted) const;
  void append_tensors(Tensors& out) const;
  void replace_tensors(Tensors::const_iterator& next);

  Kind kind_ = Kind::kNone;
  Tensor tensor_;
  Tensor row_splits_;
  std::vector<std::string> keys_;
  std::vector<Nest> items_;
};

std::ostream& operator<<(std::ostream& out, const Nest& nest);

}  // namespace reckon
