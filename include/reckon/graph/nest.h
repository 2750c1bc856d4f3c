#pragma once

#include <concepts>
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
///   Nest element = {features, labels};
class Nest {
 public:
  enum class Kind { kNone, kTensor, kRagged, kTuple, kMap };

  Nest() = default;
  /// Nothing, if the tensor is not defined.
  Nest(Tensor tensor);
  /// A number, or a variable's value.
  template <std::convertible_to<Tensor> T>
    requires(!std::same_as<T, Tensor> && !std::same_as<T, Nest> && !std::convertible_to<T, std::string_view>)
  Nest(const T& value) : Nest(Tensor(value)) {}
  Nest(RaggedTensor ragged);
  /// These three make tuples.
  Nest(const Tensors& items) : Nest(tuple({items.begin(), items.end()})) {}
  template <class First, class Second>
    requires(!std::convertible_to<First, std::string_view>)
  Nest(const std::pair<First, Second>& items) : Nest(tuple({items.first, items.second})) {}
  template <class... Items>
    requires(sizeof...(Items) > 1 && ((std::is_class_v<Items> && std::convertible_to<Items, Tensor> &&
                                       !std::convertible_to<Items, std::string_view>) &&
                                      ...))
  Nest(const Items&... items) : Nest(tuple({items...})) {}
  Nest(std::initializer_list<std::pair<const std::string, Nest>> entries);
  static Nest map(const std::map<std::string, Nest>& entries);
  static Nest tuple(std::vector<Nest> items);
  static Nest tuple(std::initializer_list<Nest> items) { return tuple(std::vector(items)); }

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] bool is_none() const { return kind_ == Kind::kNone; }

  /// Here and below, a nest that is about to go gives a copy, so that `const Tensor& y = session.run(x)` is safe.
  [[nodiscard]] const Tensor& tensor() const&;
  [[nodiscard]] Tensor tensor() && { return tensor(); }
  operator Tensor() const { return tensor(); }
  [[nodiscard]] RaggedTensor ragged() const;

  /// A tuple's items, or a map's values in the order of its keys.
  [[nodiscard]] const std::vector<Nest>& items() const& { return items_; }
  [[nodiscard]] std::vector<Nest> items() && { return std::move(items_); }
  /// A map's keys, sorted.
  [[nodiscard]] const std::vector<std::string>& keys() const& { return keys_; }
  [[nodiscard]] std::vector<std::string> keys() && { return std::move(keys_); }
  [[nodiscard]] bool contains(std::string_view key) const;
  [[nodiscard]] const Nest& at(std::string_view key) const&;
  [[nodiscard]] Nest at(std::string_view key) && { return at(key); }
  [[nodiscard]] const Nest& at(size_t index) const&;
  [[nodiscard]] Nest at(size_t index) && { return at(index); }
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
