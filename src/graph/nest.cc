#include "reckon/graph/nest.h"

#include <algorithm>
#include <array>
#include <ostream>

#include "base/messages.h"

namespace reckon {

Nest::Nest(Tensor tensor) : kind_(tensor.defined() ? Kind::kTensor : Kind::kNone), tensor_(std::move(tensor)) {}

Nest::Nest(RaggedTensor ragged)
    : kind_(Kind::kRagged), tensor_(std::move(ragged.values)), row_splits_(std::move(ragged.row_splits)) {
  const Shape vector{Shape::kUnknown};
  if (!tensor_.shape().is_compatible_with(vector) || !row_splits_.shape().is_compatible_with(vector) ||
      row_splits_.dtype() != DType::kInt64) {
    fail("A RaggedTensor needs a vector of values and an int64 vector of row splits, not {} and {} {}.",
         tensor_.shape(), row_splits_.dtype(), row_splits_.shape());
  }
}

Nest::Nest(std::initializer_list<std::pair<const std::string, Nest>> entries) : Nest(map(entries)) {}

Nest Nest::map(const std::map<std::string, Nest>& entries) {
  Nest nest;
  nest.kind_ = Kind::kMap;
  for (const auto& [key, value] : entries) {
    nest.keys_.push_back(key);
    nest.items_.push_back(value);
  }
  return nest;
}

Nest Nest::tuple(std::vector<Nest> items) {
  Nest nest;
  nest.kind_ = Kind::kTuple;
  nest.items_ = std::move(items);
  return nest;
}

void Nest::refuse(std::string_view wanted) const {
  constexpr std::array kKinds{"nothing", "a tensor", "a ragged tensor", "a tuple", "a map"};
  fail("Expected {}, but this nest is {}{}.", wanted, kKinds.at(static_cast<size_t>(kind_)),
       keys_.empty() ? "" : " of " + list_names(keys_));
}

const Tensor& Nest::tensor() const& {
  if (kind_ != Kind::kTensor) refuse("a tensor");
  return tensor_;
}

RaggedTensor Nest::ragged() const {
  if (kind_ != Kind::kRagged) refuse("a ragged tensor");
  return {tensor_, row_splits_};
}

bool Nest::contains(std::string_view key) const { return std::ranges::binary_search(keys_, key); }

const Nest& Nest::at(std::string_view key) const& {
  if (kind_ != Kind::kMap) refuse("a map with the key " + quote(key));
  const auto found = std::ranges::lower_bound(keys_, key);
  if (found == keys_.end() || *found != key) fail("There is no key {}. {}", quote(key), suggest(key, keys_));
  return items_[found - keys_.begin()];
}

const Nest& Nest::at(size_t index) const& {
  if (kind_ != Kind::kTuple) refuse("a tuple");
  if (index >= items_.size()) fail("There is no item {} in a tuple of {}.", index, items_.size());
  return items_[index];
}

void Nest::set(const std::string& key, Nest value) {
  if (kind_ != Kind::kMap && kind_ != Kind::kNone) refuse("a map");
  kind_ = Kind::kMap;
  const auto place = std::ranges::lower_bound(keys_, key) - keys_.begin();
  if (!contains(key)) {
    keys_.insert(keys_.begin() + place, key);
    items_.emplace(items_.begin() + place);
  }
  items_[place] = std::move(value);
}

Nest Nest::pop(std::string_view key) {
  Nest value = at(key);
  const auto place = std::ranges::lower_bound(keys_, key) - keys_.begin();
  keys_.erase(keys_.begin() + place);
  items_.erase(items_.begin() + place);
  return value;
}

void Nest::append_tensors(Tensors& out) const {
  if (tensor_.defined()) out.push_back(tensor_);
  if (row_splits_.defined()) out.push_back(row_splits_);
  for (const Nest& item : items_) item.append_tensors(out);
}

void Nest::replace_tensors(Tensors::const_iterator& next) {
  if (tensor_.defined()) tensor_ = *next++;
  if (row_splits_.defined()) row_splits_ = *next++;
  for (Nest& item : items_) item.replace_tensors(next);
}

Tensors Nest::flatten() const {
  Tensors tensors;
  append_tensors(tensors);
  return tensors;
}

Nest Nest::with_tensors(const Tensors& tensors) const {
  if (const size_t needed = flatten().size(); tensors.size() != needed) {
    fail("This nest holds {} tensors, and was given {}.", needed, tensors.size());
  }
  Nest copy = *this;
  auto next = tensors.begin();
  copy.replace_tensors(next);
  return copy;
}

std::ostream& operator<<(std::ostream& out, const Nest& nest) {
  if (nest.is_none()) return out << "none";
  if (nest.kind() == Nest::Kind::kTensor) return out << nest.tensor();
  if (nest.kind() == Nest::Kind::kRagged) {
    return out << "ragged(" << nest.ragged().values << ", " << nest.ragged().row_splits << ')';
  }
  const bool is_map = nest.kind() == Nest::Kind::kMap;
  out << (is_map ? '{' : '(');
  for (size_t i = 0; i < nest.items().size(); ++i) {
    out << (i > 0 ? ", " : "") << (is_map ? nest.keys()[i] + ": " : "") << nest.items()[i];
  }
  return out << (is_map ? '}' : ')');
}

}  // namespace reckon
